import pytest

from app.library.finding import find_data
from app.library.importing import Import, import_data
from app.testing.drafting import Order, read_draw
from engines.errors import InputError
from engines.settings import Settings
from tests.support.files import write_sums


def test_a_name_means_what_was_last_imported_under_it(workspace, worker, tmp_path):
    def bring(size, name):
        import_data(workspace, worker, Import(path=write_sums(tmp_path / "sums.jsonl", size), task="maths", name=name))
        return find_data(workspace, name).value.size

    assert [bring(size, "sums") for size in (2, 3, 2, 4)] == [2, 3, 2, 4]
    assert bring(3, "other") == 3
    assert [find_data(workspace, name).value.size for name in ("sums", "sums@1", "sums@2")] == [4, 2, 3]


def test_a_column_cannot_be_chosen_after_the_import(workspace, worker, server, tmp_path):
    data = import_data(workspace, worker, Import(path=write_sums(tmp_path / "sums.jsonl", 2), task="maths")).data
    order = Order(task="maths", data=data.value, model=server.source, settings=Settings(reference_column="id"))
    with pytest.raises(InputError, match="fixed when it was imported"):
        read_draw(order, workspace.evidence)
