"""A report's further chapters. Each module has ORDER, its place, and:

    blocks(workspace, standings) -> list[Block]

It is called once for each language, and returns nothing where the reported tests give it nothing to say.
"""
