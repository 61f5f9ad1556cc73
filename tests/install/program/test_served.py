import hashlib
import shutil
import subprocess
import zipfile
from io import BytesIO

from setup_cli.install.program import script, source_files, wheel


def built_in(text):
    """The two values, as a shell reads them."""
    lines = text[text.index("\nserved_by=") : text.index("\nnewline=")]
    command = f'{lines}\nprintf "%s\\n" "$served_by" "$served_wheel"'
    return subprocess.check_output(["sh", "-c", command], text=True).splitlines()


def test_the_script_names_the_public_url_and_the_wheel_that_is_served(start_server):
    server = start_server()
    by, address = built_in(server.get("/install.sh", headers={"Host": "other.test"}).text)
    url, _, sha256 = address.partition("#sha256=")

    assert by == "https://memstore.test"
    assert url.startswith("https://memstore.test/")
    assert hashlib.sha256(server.get(url).content).hexdigest() == sha256
    assert "another version" in server.get(url.replace(sha256, "0" * 64)).json()["message"]


def test_an_address_stays_text():
    odd = "https://a'b$(false)`false`\\\".test"
    assert built_in(script.served(odd, f"{odd}/x")) == [odd, f"{odd}/x"]


def test_the_wheel_depends_on_the_code_alone(tmp_path, monkeypatch):
    for name in ("setup_cli", "harness_templates"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").touch()
    for name in source_files.PLACES:
        shutil.copy(source_files.ROOT / name, tmp_path)
    monkeypatch.setattr(source_files, "ROOT", tmp_path)
    first = wheel.pack()

    (tmp_path / "setup_cli/__init__.py").chmod(0o700)
    (tmp_path / "setup_cli/__pycache__").mkdir()
    for litter in (".env", "__pycache__/main.cpython-311.pyc", ".main.py.swp"):
        (tmp_path / "setup_cli" / litter).write_text("private")
    assert wheel.pack() == first

    (tmp_path / "setup_cli/__init__.py").write_text("changed = True")
    assert zipfile.ZipFile(BytesIO(wheel.pack().content)).read("setup_cli/__init__.py") == b"changed = True"
