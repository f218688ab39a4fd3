from realmcheck.designs.delegation.tf_a import TF_A_FILES, tf_a_tree
from realmcheck.engines import debian


def test_a_system_without_a_debian_mirror_or_keys_still_gets_tf_a(tmp_path, monkeypatch):
    """As on Ubuntu, no configured source counts as Debian's."""
    monkeypatch.setattr(debian, "_RELEASES", ())
    monkeypatch.setenv("REALMCHECK_HOME", str(tmp_path))
    monkeypatch.delenv("REALMCHECK_TF_A", raising=False)
    assert all((tf_a_tree() / name).is_file() for name in TF_A_FILES)
