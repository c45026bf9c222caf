def test_pack():
    import flashinfer

    assert flashinfer.packbits


def test_round_up():
    assert -(-250 // 64) * 64 == 256
