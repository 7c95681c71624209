"""Other makers' open models, as segmenters and as features. Users bring the weights."""

from earmark import hookimpl


@hookimpl
def earmark_segmenters() -> dict[str, object]:
    from earmark_plugins.peers import firered, silero, yamnet

    return {"silero-vad": silero.SileroVad(), "firered": firered.FireRed(), "yamnet": yamnet.Yamnet()}


@hookimpl
def earmark_features() -> dict[str, object]:
    from earmark_plugins.peers import firered, silero, yamnet

    return {"silero-vad": silero.SileroSpeech(), "firered": firered.FireRedEvents(), "yamnet": yamnet.YamnetClasses()}
