import errno

import pytest

from tabmath.training import hosts


def test_a_failure_is_told_to_the_other_hosts_and_keeps_its_kind_here(monkeypatch):
    def work(items):
        raise OSError(errno.ENOSPC, "No space left")

    told = []
    monkeypatch.setattr(hosts, "_place", lambda: (1, 2))
    monkeypatch.setattr(hosts, "gather", told.append)
    with pytest.raises(OSError) as raised:
        hosts.share(work, range(4))
    assert raised.value.errno == errno.ENOSPC

    monkeypatch.setattr(hosts, "_place", lambda: (0, 2))
    monkeypatch.setattr(hosts, "gather", lambda own: [own, *told])
    with pytest.raises(ValueError, match="On host 1: .* No space left"):
        hosts.share(list, range(4))


def test_a_tpu_pod_needs_no_joining_to_tell_its_hosts_apart(monkeypatch, tmp_path):
    monkeypatch.setattr("jax.process_index", lambda: 2)
    monkeypatch.setattr("jax.process_count", lambda: 4)
    assert hosts.own_folder(tmp_path) == tmp_path / ".host2"
