from parallel_state import groups


def test_forward():
    groups["sequence"] = [0]
    assert len(groups) == 1
