"""The models, textures and exporters behind make_samples.py."""
