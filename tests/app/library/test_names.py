from app.library.finding import find_data
from app.library.importing import Import, import_data
from tests.support.files import write_sums


def test_a_name_means_what_was_last_imported_under_it(workspace, worker, tmp_path):
    def bring(size, name):
        import_data(workspace, worker, Import(path=write_sums(tmp_path / "sums.jsonl", size), task="maths", name=name))
        return find_data(workspace, name).value.size

    assert [bring(size, "sums") for size in (2, 3, 2, 4)] == [2, 3, 2, 4]
    assert bring(3, "other") == 3
    assert [find_data(workspace, name).value.size for name in ("sums", "sums@1", "sums@2")] == [4, 2, 3]
