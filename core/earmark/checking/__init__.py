"""`earmark check`: small named checks of a plugin, and the audio that they try it on."""
