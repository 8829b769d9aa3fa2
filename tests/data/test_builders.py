import json

from tabmath import data


def test_the_first_load_logs_no_warning(tmp_path, sample, caplog):
    records = {problem.pid: problem.to_record() for problem in sample[:3]}
    (tmp_path / "problems_dev.json").write_text(json.dumps(records))
    assert data.load("tabmwp", "dev", tmp_path) == sample[:3]
    assert not [record for record in caplog.records if record.levelname == "WARNING"]
