import io
import sqlite3
import ssl
import zipfile
from contextlib import closing, contextmanager
from datetime import UTC, datetime

import pytest
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter

from app.record import chain
from app.record.backup import back_up, restore
from app.record.schema import CHAINED_TABLES
from app.record.workspace import Workspace
from app.reports.archive import write_archive
from app.reports.checking import verify
from app.reports.issuing import add_sealed_copy
from app.reports.register import entries
from app.reports.register_export import export_register
from app.testing.outcomes import record_outcome
from app.testing.overruling import Decision, overrule
from app.testing.records import Outcome
from app.testing.responses import current_answers, insert_answers
from engines.errors import InputError
from engines.evaluation.marking import Answer
from engines.reporting.identities import create_identity
from engines.reporting.signing import sign
from tests.support.command import hengjian, hengjian_json
from tests.support.reports import faults, issue, lab_keys, pdf_text


def checked(lab, content):
    (path := lab.report.with_name("changed.pdf")).write_bytes(content)
    return faults(verify(path, lab.roots))


def appended(pdf, edit):
    writer, file = IncrementalPdfFileWriter(io.BytesIO(pdf)), io.BytesIO()
    edit(writer)
    writer.write(file)
    return file.getvalue()


@contextmanager
def tampering(workspace):
    with closing(sqlite3.connect(workspace.folder / "record.sqlite")) as database, database:
        for (name,) in database.execute("SELECT name FROM sqlite_schema WHERE type = 'trigger'").fetchall():
            database.execute(f"DROP TRIGGER {name}")
        yield database


def test_each_finding_stands_apart_and_no_root_means_not_trusted(lab):
    arguments = ("--trust", *lab.roots, "--register", lab.workspace.folder, "--evidence", lab.workspace.folder)
    findings = hengjian_json("verify", lab.report, *arguments)["findings"]
    assert {"intact", "final", "signatures", "trusted", "certificate", "register", "evidence", "chain head"} <= {
        finding["check"] for finding in findings if finding["passed"]
    }
    assert "not trusted" in hengjian("verify", lab.report, status=1).stdout


def test_a_changed_byte_a_page_edit_and_a_swapped_attachment_are_named(lab):
    pdf = lab.report.read_bytes()

    def edit_page(writer):
        writer.add_stream_to_page(2, writer.add_object(generic.StreamObject(stream_data=b"1 g 0 0 500 500 re f")))

    def swap_attachment(writer):
        files = writer.root["/Names"]["/EmbeddedFiles"]["/Names"][1]["/EF"]
        files["/F"] = writer.add_object(generic.StreamObject(stream_data=b"{}"))
        writer.update_container(files)

    assert checked(lab, pdf[:9000] + bytes([pdf[9000] ^ 1]) + pdf[9001:]) == {"intact": "The file has been changed."}
    assert checked(lab, appended(pdf, edit_page))["final"].endswith("Pages that were edited: 3.")
    assert checked(lab, appended(pdf, swap_attachment))["final"].endswith("swapped: results.json.")
    assert checked(lab, pdf + b"\n").keys() == {"final"}


def test_a_missing_a_foreign_and_a_repeated_signer_are_named(lab):
    reviewed = lab.workspace.evidence.get(lab.entry.signings[1].sha256)
    assert checked(lab, reviewed) == {"signatures": "Signatures are missing: Approved by."}
    stranger = create_identity("批准人丙", create_identity("Test lab root", bits=2048), 2048)
    now = datetime.now(UTC)
    assert checked(lab, sign(reviewed, "Approved", stranger, now, [])) == {
        "trusted": "The signer, 批准人丙, is not trusted: the given root does not vouch for them."
    }
    assert checked(lab, sign(reviewed, "Approved", lab_keys()[1][0], now, [])).keys() == {"signatures"}
    assert "certificate" in checked(
        lab, sign(reviewed, "Approved", lab_keys()[1][2], now.replace(year=now.year + 8), [])
    )


def test_the_signed_register_tells_each_documents_status(lab, worker, tmp_path):
    workspace, register = lab.workspace, tmp_path / "register.pdf"

    def status(path):
        export_register(workspace, worker, lab_keys()[1][2], register)
        return faults(verify(path, lab.roots, register)).get("register", "").rpartition(": ")[2]

    (sealed := tmp_path / "sealed.ofd").write_bytes(b"sealed elsewhere")
    add_sealed_copy(workspace, lab.number, sealed)
    certificate = issue(workspace, worker, kind="certificate", original=lab.number)[1]
    assert status(lab.report) == status(sealed) == ""
    amendment, path = issue(workspace, worker, kind="amendment", original=lab.number, reason="The client's name")
    assert "not in the register" in faults(verify(path, lab.roots, register))["register"]
    assert status(lab.report) == f"Amended ({amendment.number})."
    replacement, path = issue(workspace, worker, lab.tests, kind="replacement", original=lab.number, reason="Retested")
    assert f"Replaces {lab.number}" in pdf_text(path)
    assert {status(each) for each in (lab.report, sealed, certificate)} == {f"Superseded ({replacement.number})."}
    with pytest.raises(InputError, match="no longer stands"):
        issue(workspace, worker, kind="withdrawal", original=lab.number, reason="Again")
    notice, _path = issue(workspace, worker, kind="withdrawal", original=replacement.number, reason="Wrong item")
    assert status(path) == f"Withdrawn ({notice.number})."
    assert [entry.number[-4:] for entry in entries(workspace)] == ["0001", "0002", "0003", "0004", "0005"]
    assert "Example client" not in pdf_text(register)
    assert faults(verify(register, lab.roots)) == {}
    register.write_bytes(register.read_bytes() + b" ")
    assert "cannot be relied on" in faults(verify(path, lab.roots, register))["register"]


def test_an_edited_row_is_named_and_stops_signing(lab, worker):
    with tampering(lab.workspace) as database:
        database.execute("UPDATE responses SET body = replace(body, 'Answer: 0', 'Answer: 103')")
    assert faults(verify(lab.workspace.folder)).keys() == {"rows"}
    assert faults(verify(lab.report, lab.roots, evidence=lab.workspace.folder)).keys() == {"rows"}
    assert "cannot be relied on" in faults(verify(lab.report, lab.roots, lab.workspace.folder))["register"]
    with pytest.raises(InputError, match="Rows were changed"):
        issue(lab.workspace, worker, lab.tests)


def test_records_removed_are_named_though_the_chain_is_rebuilt(lab):
    with tampering(lab.workspace) as database:
        database.execute("DELETE FROM responses WHERE body LIKE '%Answer: 0%'")
        link = chain.FIRST_PREVIOUS
        for number, *entry in database.execute("SELECT id, time, operator, action FROM audit").fetchall():
            rows = [(name, database.execute(f"SELECT * FROM {name} WHERE entry = {number}")) for name in CHAINED_TABLES]
            digest = chain.digest_of(rows)
            link = chain.link(link, number, *entry, digest)
            database.execute("UPDATE audit SET digest = ?, hash = ? WHERE id = ?", (digest, link, number))
    for findings in (verify(lab.workspace.folder), verify(lab.report, lab.roots, evidence=lab.workspace.folder)):
        assert faults(findings).keys() == {"chain head"}
        assert "Records were removed" in faults(findings)["chain head"]


def test_a_changed_evidence_file_is_named(lab, tmp_path):
    items = lab.tests[0].value.items
    write_archive(lab.workspace, lab.entry, tmp_path / "whole.zip")
    with zipfile.ZipFile(tmp_path / "whole.zip") as whole, zipfile.ZipFile(tmp_path / "changed.zip", "w") as changed:
        for name in whole.namelist():
            changed.writestr(name, whole.read(name) + b" " * (items in name))
    assert items in faults(verify(tmp_path / "changed.zip", lab.roots))["evidence"]
    lab.workspace.evidence.path(items).write_bytes(b"")
    assert items in faults(verify(lab.report, lab.roots, evidence=lab.workspace.folder))["evidence"]
    with pytest.raises(InputError, match=items):
        write_archive(lab.workspace, lab.entry, tmp_path / "other.zip")
    assert not (tmp_path / "other.zip").exists()


def test_an_archive_recomputes_from_the_replies_and_overrulings_alone(lab, worker, tmp_path):
    workspace, (overruled, doctored) = lab.workspace, lab.tests
    overrule(workspace, worker, overruled, Decision(item_id="q3", answer="103", reason="Misread"))
    wrong = next(row for row in current_answers(workspace, doctored.id) if not row.answer.is_correct)
    with workspace.change("mark a wrong reply right") as change:
        insert_answers(change, [(wrong.response_id, Answer("ok", tallies=wrong.answer.tallies | {"correct": 1}))])
    record_outcome(workspace, worker, doctored)
    assert workspace.latest(Outcome, doctored.id).value.result.metrics["accuracy"].value == 1
    write_archive(workspace, issue(workspace, worker, lab.tests)[0], tmp_path / "second.zip")
    first, second = (each for each in verify(tmp_path / "second.zip", lab.roots) if each.check == "recomputed")
    assert (first.passed, second.passed) == (True, False)
    assert "metrics.accuracy.value 1.0 → 0.9" in second.message

    write_archive(workspace, lab.entry, tmp_path / "first.zip")  # as the record stood then
    assert faults(verify(tmp_path / "first.zip", lab.roots)) == {}
    assert "not the evidence" in faults(verify(lab.report, lab.roots, evidence=tmp_path / "second.zip"))["evidence"]


def test_a_backup_restores_the_whole_workspace(lab, tmp_path):
    assert faults(back_up(lab.workspace, tmp_path / "backup.zip")) == {}
    assert faults(restore(tmp_path / "backup.zip", tmp_path / "restored")) == {}
    with Workspace(tmp_path / "restored", "tester", create=False) as restored:
        assert restored.chain_head() == lab.workspace.chain_head()
        assert restored.evidence.get(lab.entry.sha256) == lab.report.read_bytes()
    with pytest.raises(InputError, match="exists already"):
        restore(tmp_path / "backup.zip", tmp_path / "restored")
    content = (tmp_path / "backup.zip").read_bytes()
    for damaged in (content[:-100], content[:500] + bytes(50) + content[550:]):
        (tmp_path / "damaged.zip").write_bytes(damaged)
        with pytest.raises(InputError, match="cannot be read"):
            restore(tmp_path / "damaged.zip", tmp_path / "other")
        assert not (tmp_path / "other").exists()


def test_a_root_is_read_however_it_was_saved(lab, tmp_path):
    pem = lab.roots[0].read_text()
    for content in (pem.replace("\n", "\r\n").encode("utf-8-sig"), ssl.PEM_cert_to_DER_cert(pem)):
        (tmp_path / "root.cer").write_bytes(content)
        assert faults(verify(lab.report, [tmp_path / "root.cer"])) == {}
    with pytest.raises(InputError, match="not a certificate"):
        verify(lab.report, [lab.report])
