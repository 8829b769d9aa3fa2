"""Copies a run's flags and verdicts here, without the data set's text: keep.py RUN_FOLDER NAME."""

import json
import sys
from pathlib import Path

LOCAL_FLAGS = ("--cache_dir", "--ckpt_root", "--data_root", "--label")

if __name__ == "__main__":
    run, kept = Path(sys.argv[1]), Path(__file__).parent / sys.argv[2]
    kept.mkdir(exist_ok=True)
    lines = (run / "flags.cfg").read_text().splitlines(keepends=True)
    (kept / "flags.cfg").write_text("".join(x for x in lines if not x.startswith(LOCAL_FLAGS)))
    for path in run.glob("metrics.jsonl"):
        (kept / path.name).write_bytes(path.read_bytes())
    for path in run.glob("results*.json"):
        contents = json.loads(path.read_bytes())
        contents["results"] = {
            pid: {name: row[name] for name in ("shot_pids", "true_false") if name in row}
            for pid, row in contents["results"].items()
        }
        (kept / path.name).write_text(json.dumps(contents).replace("}, ", "},\n") + "\n")
