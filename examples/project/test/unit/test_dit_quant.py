from parallel_state import groups


def test_build():
    assert "sequence" in groups, "sequence parallel group is not initialized"
