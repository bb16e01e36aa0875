"""The parts of the foundry, which `foundry.py` puts together."""
