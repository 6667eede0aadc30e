"""The field's native formats, which are tried before the ordinary tables.

A module may have either or both of these. Each returns None, quickly, for a path that is not in its format.

    read_dataset(path, task, settings) -> DataSet | None
    read_predictions(path, dataset, task, settings) -> list[Outputs] | None
"""
