"""Files that label the objects in images, whether by people or by a model. formats/scenes.py chooses among them.

Each format has two functions:

    merit(path, kind, role) -> int    0 if the path is not in this format; among several paths, the highest is meant
    read(path, purpose) -> Labels
"""
