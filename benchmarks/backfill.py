"""How fast `import sessions` reads, against parsing the same JSON and nothing more, and its peak memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MEMSTORE = Path(sys.executable).with_name("memstore")
OUTPUT = "src/billing/ledger.py:41: def post(entry, account): return account.append(entry)\n" * 100


def rows(folder, turn):
    yield {"type": "user", "cwd": folder, "message": {"content": f"Why does ledger test {turn} fail on staging?"}}
    for call in range(5):
        use = {"type": "tool_use", "id": f"{turn}-{call}", "name": "Bash", "input": {"command": f"rg post{call}"}}
        result = {"type": "tool_result", "tool_use_id": use["id"], "content": OUTPUT}
        yield {"type": "assistant", "message": {"content": [use]}}
        yield {"type": "user", "message": {"content": [result]}, "toolUseResult": {"stdout": OUTPUT}}
    yield {"type": "assistant", "message": {"content": "The migration had not been run. " * 20}}


def measure(conversations, turns):
    with tempfile.TemporaryDirectory() as home:
        project = Path(home, ".claude", "projects", "p")
        project.mkdir(parents=True)
        for number in range(conversations):
            with (project / f"s{number}.jsonl").open("w") as file:
                file.writelines(json.dumps(row) + "\n" for turn in range(turns) for row in rows(home, turn))
        started = time.process_time()
        for path in project.iterdir():
            with path.open("rb") as file:
                for line in file:
                    json.loads(line)
        parsing = time.process_time() - started
        started = time.monotonic()
        command = [MEMSTORE, "import", "sessions", "--yes"]
        child = subprocess.Popen(command, env={"HOME": home}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        wall, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
        megabytes = sum(path.stat().st_size for path in project.iterdir()) / 1e6
        print(
            f"{conversations} x {turns} turns, {megabytes:.0f} MB: {megabytes / wall:.1f} MB/s, "
            f"{megabytes / cpu:.1f} MB per CPU second, {cpu / parsing:.0f}x parsing alone, "
            f"peak {usage.ru_maxrss / 1000:.0f} MB"
        )


if __name__ == "__main__":
    for shape in ((50, 10), (1, 250), (1, 1000)):
        measure(*shape)
