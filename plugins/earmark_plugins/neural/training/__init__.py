"""Training the network. Everything here but `acoustics` needs PyTorch."""
