from realmcheck.conformance import builds
from realmcheck.engines import debian


def test_a_system_without_a_debian_mirror_or_keys_still_gets_tf_a(tmp_path, monkeypatch):
    """As on Ubuntu, no configured source counts as Debian's."""
    monkeypatch.setattr(debian, "_RELEASES", ())
    monkeypatch.setenv("REALMCHECK_HOME", str(tmp_path))
    monkeypatch.delenv("REALMCHECK_TF_A", raising=False)
    assert all((builds.tf_a_tree() / name).is_file() for name in builds.TF_A_FILES)
