"""One decoder for every file: the same 16 kHz mono samples, or a message that names the file."""

import sys
from pathlib import Path

import av
import numpy as np
import pytest
from pytest import approx

from earmark import Audio, EarmarkWarning, InputError
from support import RATE, noise, tone, write_audio

SECONDS = 4


def encode(name, codec, rate=48000, layout="stereo", video=False):
    with av.open(name, "w") as container:
        container.metadata["title"] = "TITLE"
        pictures = container.add_stream("mpeg4", rate=5, width=32, height=32) if video else None
        stream = container.add_stream(codec, rate=rate, layout=layout)
        samples = np.repeat(tone(440, SECONDS, rate), av.AudioLayout(layout).nb_channels)[None]
        frame = av.AudioFrame.from_ndarray(samples, "flt", layout)
        frame.rate, frame.pts = rate, 0
        for _ in range(5 * SECONDS if video else 0):
            container.mux(pictures.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8), format="rgb24")))
        container.mux([*stream.encode(frame), *stream.encode(), *(pictures.encode() if video else ())])
    return Path(name)


FILES = {
    "8k.wav": lambda name: write_audio(name, tone(440, SECONDS, 8000), 8000),
    "six.WAV": lambda name: write_audio(name, np.tile(tone(440, SECONDS, 96000)[:, None], 6), 96000, subtype="PCM_24"),
    "a.flac": lambda name: write_audio(name, tone(440, SECONDS, 44100), 44100),
    "a.ogg": lambda name: write_audio(name, tone(440, SECONDS, 22050), 22050),
    "a.opus": lambda name: write_audio(name, tone(440, SECONDS), format="OGG", subtype="OPUS"),
    "48k.opus": lambda name: encode(name, "libopus"),
    "a.pcm": lambda name: write_audio(name, tone(440, SECONDS), format="RAW", subtype="PCM_16"),
    "a.mp3": lambda name: encode(name, "libmp3lame"),
    "a.aac": lambda name: encode(name, "aac", 32000, "mono"),
    "a.m4a": lambda name: encode(name, "aac"),
    "a.mp4": lambda name: encode(name, "aac", video=True),
    "eight.mkv": lambda name: encode(name, "flac", layout="7.1", video=True),
}


@pytest.mark.parametrize("name", FILES)
def test_every_container_gives_the_tone(name):
    audio = Audio(FILES[name](name))
    middle = audio.samples()[RATE : 2 * RATE]
    assert audio.duration == approx(SECONDS, abs=0.1)
    assert np.abs(np.fft.rfft(middle)).argmax() == 440
    assert middle.std() == approx(0.3 / np.sqrt(2), rel=0.1)


@pytest.mark.parametrize("name", ["8k.wav", "a.flac", "a.mp3", "eight.mkv"])
def test_a_file_that_is_cut_short_is_read_as_far_as_it_goes(name):
    path = FILES[name](name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.warns(EarmarkWarning, match=rf"{name}: it is cut short.* (0\.9|1\.0) s is missing") as warnings:
        assert Audio(path).duration == approx(3, abs=0.1)
    assert len(warnings) == 1


@pytest.mark.parametrize("name", ["a.wav", "a.mp3", "a.mp4"])
@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"plain text\n" * 500, "not audio")])
def test_a_file_that_is_no_audio_is_refused(name, content, cause):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        Audio(name).samples()


def test_nan_is_refused():
    with pytest.raises(InputError, match=r"a\.wav: the audio holds NaN"):
        Audio(write_audio("a.wav", np.r_[noise(1), np.nan], subtype="FLOAT")).samples()


def test_tags_in_an_old_encoding_do_no_harm():
    path = encode("a.mp3", "libmp3lame")
    path.write_bytes(path.read_bytes().replace(b"TITLE", b"T\xedTLE"))
    assert Audio(path).duration == approx(SECONDS, abs=0.1)


def test_a_wav_file_written_to_a_pipe_is_whole():
    data = bytearray(write_audio("a.wav", noise(1)).read_bytes())
    data[4:8] = data[40:44] = b"\xff" * 4
    Path("a.wav").write_bytes(data)
    assert Audio("a.wav").duration == 1


def test_arrays_in_any_layout():
    mono = tone(440, 1)
    for array in (mono, np.stack([mono, mono]), np.stack([mono, mono], axis=1), (mono * 2**15).astype(np.int16)):
        assert Audio.from_array(array).samples() == approx(mono, abs=1e-4)
    assert Audio.from_array(tone(440, 1, 44100), 44100).samples()[500:-500] == approx(mono[500:-500], abs=1e-3)


def test_kept_stretches_are_joined():
    samples = noise(20)
    kept = Audio(write_audio("a.wav", samples, subtype="FLOAT"), keep=[(1, 9), (15, 16)]).samples()
    assert np.array_equal(kept, np.r_[samples[RATE : 9 * RATE], samples[15 * RATE : 16 * RATE]])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_name_in_an_old_encoding_is_read():
    audio = Audio(write_audio("a.wav", noise(1)).rename("caf\udce9.wav"))
    assert (audio.id, audio.duration) == ("café", 1)


@pytest.mark.parametrize("subtype", ["VORBIS", "OPUS"])
def test_a_chained_ogg_is_read_to_its_end(subtype):
    links = [write_audio(f"{hz}.ogg", tone(hz, 3), subtype=subtype).read_bytes() for hz in (440, 880)]
    Path("radio.ogg").write_bytes(b"".join(links))
    samples = Audio("radio.ogg").samples()
    assert len(samples) / RATE == approx(6, abs=0.1)
    assert np.abs(np.fft.rfft(samples[4 * RATE : 5 * RATE])).argmax() == 880


def test_a_flac_file_that_states_no_length_is_whole():
    data = bytearray(write_audio("a.flac", noise(10)).read_bytes())
    data[22:26] = bytes(4)
    Path("a.flac").write_bytes(data)
    assert Audio("a.flac").duration == 10
