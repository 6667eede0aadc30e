"""What other tools make of the signed file, and what a changed byte does to it."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import pkcs11
import pytest
from asn1crypto import cms
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, pkcs12
from PIL import Image
from pkcs11 import Attribute
from pkcs11.util.x509 import decode_x509_certificate
from pypdf import PdfReader

from app.reports.identities import enrol, key_of
from app.reports.lab import save_lab, store_picture
from app.reports.records import Lab
from app.reports.register_export import export_register
from engines.errors import InputError
from engines.findings import all_passed
from engines.reporting.envelope import is_untouched
from engines.reporting.identities import create_identity
from engines.reporting.verification import check_document
from tests.support.command import hengjian, hengjian_json
from tests.support.reports import PASSWORD, issue, lab_keys

SOFTHSM = Path("/usr/lib/softhsm/libsofthsm2.so")


def changed(content, offset):
    return content[:offset] + (b"2" if content[offset] == ord("1") else b"1") + content[offset + 1 :]


def last_gap(pdf):
    return map(int, re.findall(rb"/ByteRange \[0 (\d+) (\d+)", pdf)[-1])


def test_a_changed_byte_is_found_anywhere(lab):
    pdf, chance = lab.report.read_bytes(), random.Random(0)
    start, end = last_gap(pdf)
    padding = start + len(pdf[start : end - 1].rstrip(b"0"))
    regions = (
        range(start),
        range(start, padding),
        range(padding - 1000, padding),
        range(padding, end),
        range(end, len(pdf)),
    )
    assert all_passed(check_document(pdf, lab.roots).findings)
    for offset in (offset for region in regions for offset in (region[0], region[-1], *chance.sample(region, 3))):
        assert not all_passed(check_document(changed(pdf, offset), lab.roots).findings), offset


@pytest.mark.parametrize("stride", [7, pytest.param(1, marks=pytest.mark.extended)])
def test_the_envelope_pins_every_digit_that_the_signature_does_not(lab, stride):
    pdf = lab.report.read_bytes()
    start, end = last_gap(pdf)
    spelled = pdf[start:end]
    digest = PdfReader(lab.report).get_fields()["Approved"]["/V"]["/Prop_Build"]["/App"]["/REx"]
    signer = cms.ContentInfo.load(bytes.fromhex(spelled[1:-1].decode()))["content"]["signer_infos"][0]
    signed = set()
    for part in (signer["signed_attrs"].contents, signer["signature"].native):
        place = spelled.index(part.hex().upper().encode())
        signed.update(range(place, place + 2 * len(part)))
    assert is_untouched(spelled, digest)
    offsets = [offset for offset in range(0, len(spelled.rstrip(b"0>")) + 20, stride) if offset not in signed]
    assert [offset for offset in offsets if is_untouched(changed(spelled, offset), digest)] == []


def put_on_a_token(identity, folder, monkeypatch):
    (folder / "tokens").mkdir()
    (folder / "softhsm.conf").write_text(f"directories.tokendir = {folder / 'tokens'}\n")
    monkeypatch.setenv("SOFTHSM2_CONF", str(folder / "softhsm.conf"))
    key, certificate, _chain = pkcs12.load_key_and_certificates(identity.pkcs12, None)
    (folder / "key.pem").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    for arguments in (
        ["--init-token", "--free", "--label", "lab", "--so-pin", "0000"],
        ["--import", folder / "key.pem", "--token", "lab", "--label", "signing", "--id", "01"],
    ):
        subprocess.run(["softhsm2-util", *arguments, "--pin", "1234"], check=True, capture_output=True)
    with pkcs11.lib(str(SOFTHSM)).get_token(token_label="lab").open(rw=True, user_pin="1234") as session:
        stored = {Attribute.ID: b"\x01", Attribute.TOKEN: True}
        session.create_object(decode_x509_certificate(certificate.public_bytes(Encoding.DER)) | stored)
    pkcs11.unload(str(SOFTHSM))


@pytest.mark.skipif(not SOFTHSM.exists(), reason="SoftHSM2 is not installed")
def test_from_the_command_line_with_one_signature_through_a_token(lab, tmp_path, monkeypatch):
    put_on_a_token(create_identity("Token holder", lab_keys()[0], 2048), tmp_path, monkeypatch)
    place, report = ("--workspace", lab.workspace.folder), tmp_path / "r.pdf"
    monkeypatch.setenv("HENGJIAN_IDENTITY_PASSWORD", PASSWORD)
    number = hengjian_json("report", "prepare", *place, "--signer", "编制人甲")["number"]
    hengjian("report", "review", number, *place, "--identity", lab.roots[0].with_name("审核人乙.p12"))
    assert "PIN is wrong" in hengjian("identity", "import", SOFTHSM, *place, status=2).stderr
    monkeypatch.setenv("HENGJIAN_IDENTITY_PASSWORD", "1234")
    hengjian("identity", "import", SOFTHSM, *place)
    assert (
        hengjian_json("report", "approve", number, *place, "--signer", "token holder", "--out", report)["status"]
        == "valid"
    )

    poppler = subprocess.run(["pdfsig", report], capture_output=True, text=True).stdout
    assert poppler.count("Signature is Valid") == poppler.count("ETSI.CAdES.detached") == 3
    assert all(words in poppler.rpartition("Signature #")[2] for words in ("Token holder", "- Total document signed"))
    fields = PdfReader(report).get_fields()
    assert [each["/TransformParams"]["/P"] for each in fields["Approved"]["/V"]["/Reference"]] == [1]
    assert all_passed(check_document(report.read_bytes(), lab.roots).findings)
    assert "Self-check passed" in "".join(page.extract_text() for page in PdfReader(report).pages)


@pytest.mark.extended
@pytest.mark.skipif(not shutil.which("verapdf"), reason="veraPDF is not on the path")
def test_verapdf_passes_every_kind_of_signed_file(lab, worker, tmp_path):
    Image.new("RGBA", (200, 200), (200, 0, 0, 120)).save(tmp_path / "seal.png")
    picture = store_picture(lab.workspace, tmp_path / "seal.png")
    save_lab(lab.workspace, Lab(name="实验室 <&> 😀", logo=picture, seal=picture, marks=(picture,), scope=("45288.2",)))
    files = [lab.report, issue(lab.workspace, worker, lab.tests, languages=("zh", "en"))[1], tmp_path / "register.pdf"]
    files += [
        issue(lab.workspace, worker, kind=kind, original=lab.number, reason="x")[1]
        for kind in ("certificate", "withdrawal")
    ]
    export_register(lab.workspace, worker, lab_keys()[1][2], files[2])
    verdicts = subprocess.run(["verapdf", "--format", "text", "-v", *files], capture_output=True, text=True).stdout
    assert [line.split()[::2] for line in verdicts.splitlines()] == [["PASS", "3b"]] * 5


@pytest.mark.skipif(not shutil.which("openssl"), reason="OpenSSL is not on the path")
def test_identities_that_openssl_made(lab, worker, tmp_path):
    def made(name, *key):
        pem, file = tmp_path / f"{name}.pem", tmp_path / f"{name}.pfx"
        usage = ["-addext", "basicConstraints=CA:FALSE", "-addext", "keyUsage=digitalSignature"]
        for arguments in (
            ["req", "-x509", "-newkey", *key, "-nodes", "-subj", f"/CN={name}", *usage, "-keyout", pem, "-out", pem],
            ["pkcs12", "-export", "-in", pem, "-out", file, "-passout", "pass:密码"],
        ):
            subprocess.run(["openssl", *arguments], check=True, capture_output=True)
        return file

    for algorithm in ("ed25519", "sm2"):
        with pytest.raises(InputError, match="only RSA and NIST"):
            enrol(lab.workspace, worker, made(algorithm, algorithm), "密码")
    signatory = enrol(lab.workspace, worker, made("curve", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"), "密码")
    export_register(lab.workspace, worker, key_of(signatory, "密码"), tmp_path / "register.pdf")
    assert all_passed(check_document((tmp_path / "register.pdf").read_bytes(), [tmp_path / "curve.pem"]).findings)
