"""The build backend that pip calls. It needs no other package, and so no network."""

import base64
import hashlib
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

from build_native import HERE, PREFIX, compile_into

PACKAGE = PREFIX / "lib/heapcensus/python/heapcensus"


def _tag() -> str:
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
    return f"{python}-{python}{sys.abiflags}-{platform}"


def _contents(version: str, info: str) -> dict[str, bytes]:
    files = {
        str(path.relative_to(PACKAGE.parent)): path.read_bytes()
        for path in sorted(PACKAGE.rglob("*"))
        if path.suffix in (".py", ".pyi", ".typed")
    }
    with tempfile.TemporaryDirectory() as scratch:
        module = compile_into(Path(scratch))
        files[f"heapcensus/{module.name}"] = module.read_bytes()
    files[f"{info}/LICENSE"] = (PREFIX / "share/doc/heapcensus/LICENSE").read_bytes()
    files[f"{info}/METADATA"] = (
        f"Metadata-Version: 2.1\nName: heapcensus\nVersion: {version}\n"
        "Summary: What fills a heap, who holds it, and which line made it\n"
        "Requires-Python: >=3.11.1\n"
    ).encode()
    files[f"{info}/WHEEL"] = (
        "Wheel-Version: 1.0\nGenerator: heapcensus\n"
        f"Root-Is-Purelib: false\nTag: {_tag()}\n"
    ).encode()
    return files


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
    return f"{name},sha256={digest.decode()},{len(content)}\n"


def build_wheel(
    wheel_directory: str,
    config_settings: object = None,
    metadata_directory: object = None,
) -> str:
    version = (HERE / "VERSION").read_text().strip()
    info = f"heapcensus-{version}.dist-info"
    files = _contents(version, info)
    record = "".join(_record_line(*file) for file in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    name = f"heapcensus-{version}-{_tag()}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w", zipfile.ZIP_DEFLATED) as out:
        for path, content in files.items():
            out.writestr(path, content)
    return name
