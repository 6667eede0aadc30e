import warnings

# pyHanko imports a DSA type that nothing here uses.
warnings.filterwarnings("ignore", "DSA is deprecated")
