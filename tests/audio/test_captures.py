"""Files as archives hold them. A tone is planted, and must be heard where a player would play it."""

import random
import re
import shutil
import struct
import warnings
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from earmark import Audio, EarmarkWarning, InputError, convert, load_corpus, score, segment_files
from earmark_scorer import read_labels
from support import RATE, cli, ffmpeg, rttm, tone, write, write_audio, write_plugin

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::earmark.EarmarkWarning")]

TONES = [(2, 4), (16, 18)]


def plant(path="base.wav", spans=TONES, seconds=20):
    samples = np.random.default_rng(0).normal(0, 0.001, seconds * 48000)
    for start, end in spans:
        samples[start * 48000 : end * 48000] = tone(1000, end - start, 48000)
    return write_audio(path, np.column_stack([samples, samples]), 48000)


def video(seconds):
    return f"-f lavfi -i color=s=64x64:r=25:d={seconds}"


def find_tones(path, **tracks):
    """The loud stretches, with gaps of under 1 s closed."""
    samples = Audio(path, **tracks).samples()
    levels = samples[: len(samples) // 160 * 160].reshape(-1, 160).std(axis=1)
    loud = np.flatnonzero(levels > 0.015) / 100
    return [
        (float(run[0]), float(run[-1]) + 0.01)
        for run in np.split(loud, np.flatnonzero(np.diff(loud) > 1) + 1)
        if len(run)
    ]


def near(spans, slack=0.1):
    return [approx(span, abs=slack) for span in spans]


def lose_packets(path, share, seed=2):
    rng, data = random.Random(seed), Path(path).read_bytes()
    kept = (data[at : at + 188] for at in range(0, len(data), 188) if at < 9400 or rng.random() > share)
    Path("lossy.ts").write_bytes(b"".join(kept))
    return "lossy.ts"


def cut(path, count):
    Path(path).write_bytes(Path(path).read_bytes()[:-count])
    return path


@pytest.mark.parametrize("share", [0.002, 0.01])
def test_lost_packets_do_not_shift_what_follows(share):
    ffmpeg(video(120), "-i", plant(spans=[(110, 112)], seconds=120), "-c:v mpeg2video -c:a mp2 clean.ts")
    with pytest.warns(EarmarkWarning, match="s of sound is missing"):
        spans = find_tones(lose_packets("clean.ts", share))
    assert spans[-1] == approx((110, 112), abs=0.1)


@pytest.mark.parametrize("name", ["late.mp4", "late.mkv"])
def test_sound_that_starts_late(name):
    ffmpeg(video(110), "-itsoffset 90 -i", plant(), "-c:v mpeg4 -c:a aac", name)
    assert find_tones(name) == near([(92, 94), (106, 108)])


def test_a_gap_keeps_its_length_and_has_no_label():
    ffmpeg("-i", plant(), "-af asetpts='PTS+gte(T,10)*90/TB' -c:a mp2 gap.ts")
    assert find_tones("gap.ts") == near([(2, 4), (106, 108)])
    write_plugin("""
        @dataclass(frozen=True)
        class Always:
            def segment(self, audio):
                return Timeline([(0, audio.duration, "sp")])
        @hookimpl
        def earmark_segmenters():
            return {"always": Always()}
    """)
    [result] = segment_files("gap.ts", system="always", plugins=["plugin.py"])
    assert [record[:2] for record in result.timeline] == near([(0, 10), (100, 110)])


def test_a_jump_past_the_limit_starts_a_new_clock():
    ffmpeg("-i", plant(), "-af asetpts='PTS+gte(T,10)*30000/TB' -c:a aac jump.mkv")
    with pytest.warns(EarmarkWarning, match="timestamps start anew"):
        assert find_tones("jump.mkv") == near(TONES)


def write_mxf(name, first, second):
    """Eight mono tracks, of which two have sound."""
    plant("one.wav", TONES[:1]), plant("two.wav", TONES[1:])
    inputs = "-i one.wav -i two.wav -f lavfi -t 20 -i anullsrc=r=48000:cl=mono"
    maps = " ".join(f"-map {({first: 1, second: 2}).get(track, 3)}:a" for track in range(1, 9))
    return ffmpeg(
        video(20), inputs, "-map 0:v", maps, "-ac 1 -c:v mpeg2video -c:a pcm_s24le -timecode 10:00:00:00", name
    )


@pytest.mark.parametrize("tracks", [(3, 4), (1, 2)])
def test_all_the_mono_tracks_of_an_mxf_are_heard(tracks):
    path = write_mxf("a.mxf", *tracks)
    assert find_tones(path) == near(TONES)
    assert find_tones(path, stream=tracks[1]) == near(TONES[1:])
    assert segment_files(path, timecode=True)[0].start_s == 36000


def test_a_broadcast_wav_gives_its_timecode():
    ffmpeg("-i", plant(), "-write_bext 1 -metadata time_reference=1728000000 a.wav")
    [plain], [timed] = segment_files("a.wav"), segment_files("a.wav", timecode=True)
    assert len(plain.timeline) and timed.timeline.starts == approx(plain.timeline.starts + 36000)
    assert "has no timecode" in segment_files("base.wav", timecode=True)[0].error


def test_the_main_stream_is_heard_unless_another_is_chosen():
    plant("told.wav", [(8, 9)]), plant()
    languages = "-metadata:s:a:0 language=nar -metadata:s:a:1 language=eng"
    ffmpeg("-i told.wav -i base.wav -map 0 -map 1 -c:a mp2 -disposition:a:0 visual_impaired", languages, "a.ts")
    assert find_tones("a.ts") == find_tones("a.ts", stream="en") == near(TONES)
    assert find_tones("a.ts", stream=1) == near([(8, 9)])
    assert "heard audio stream 2 (eng) of 2" in cli("segment", "a.ts").stderr
    assert "Its audio streams are 1 (nar), 2 (eng)" in cli("segment", "a.ts", "--stream", "fr", status=1).stderr
    write("c/test/a.rttm", rttm("a", (0, 5, "sp"))), shutil.copy("a.ts", "c/test"), write("c/corpus.toml", "stream = 1")
    assert load_corpus("c").splits["test"][0].audio().samples()[8 * RATE : 9 * RATE].std() > 0.1


@pytest.mark.parametrize("name", ["inverted.wav", "inverted.mp2"])
def test_an_inverted_leg_does_not_cancel(name):
    assert find_tones(ffmpeg("-i", plant(), "-af pan=stereo|c0=c0|c1=-1*c0", name)) == near(TONES)


def test_a_channel_can_be_chosen_and_the_original_is_at_hand():
    write_audio("a.wav", np.column_stack([tone(1000, 1, 48000), np.zeros(48000)]), 48000)
    assert (find_tones("a.wav", channel="left"), find_tones("a.wav", channel=2)) == (near([(0, 1)]), [])
    samples, rate = Audio("a.wav").original()
    assert (samples.shape, rate) == ((48000, 2), 48000)


def crash_recorder(path):
    data = bytearray(path.read_bytes())
    at = data.find(b"data")
    data[4:8] = data[at + 4 : at + 8] = bytes(4)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    "make",
    [
        lambda: cut("base.wav", 4),
        lambda: cut(ffmpeg("-i base.wav -f adts a.aac"), 200),
        lambda: cut(ffmpeg("-i base.wav -b:a 128k a.mp3"), 16000),
        lambda: cut(ffmpeg("-i base.wav a.ogg"), 100),
        lambda: crash_recorder(Path("base.wav")),
        lambda: ffmpeg("-i base.wav -c:a libmp3lame -q:a 2 mp3-inside.wav"),
    ],
    ids=["one sample short", "stream rip", "last second lost", "no end of stream", "crashed recorder", "MP3 in WAV"],
)
def test_whatever_plays_is_read(make):
    plant()
    assert find_tones(make()) == near(TONES)


@pytest.mark.parametrize(
    ("suffix", "first", "second"),
    [
        ("ts", "-c:a mp2 -ar 48000", "-c:a mp2 -ar 32000 -output_ts_offset 20"),
        ("ts", "-c:a mp2", "-c:a mp2 -mpegts_start_pid 0x300 -output_ts_offset 20"),
        ("aac", "-ac 1", "-ac 2"),
        ("mp3", "", ""),
        ("ogg", "", "-serial_offset 7"),
    ],
    ids=["rate", "PID", "layout", "joined MP3", "chained Ogg"],
)
def test_changes_midway(suffix, first, second):
    parts = [
        ffmpeg("-i", plant(), options, f"{at}.{suffix}").read_bytes() for at, options in enumerate([first, second])
    ]
    Path(f"a.{suffix}").write_bytes(b"".join(parts))
    assert find_tones(f"a.{suffix}") == near([*TONES, (22, 24), (36, 38)])


def write_sphere(path, seconds):
    fields = [
        f"sample_count -i {seconds * RATE}",
        f"sample_rate -i {RATE}",
        "channel_count -i 1",
        "sample_n_bytes -i 2",
    ]
    head = "\n".join(
        ["NIST_1A", "   1024", *fields, "sample_byte_format -s2 01", "sample_coding -s3 pcm", "end_head\n"]
    )
    Path(path).write_bytes(head.encode().ljust(1024) + struct.pack("<h", 99) * seconds * RATE)
    return path


@pytest.mark.parametrize(
    "make", [lambda: write_sphere("a.sph", 4), lambda: write_audio("a.wav", tone(440, 4), format="RF64")]
)
def test_a_cut_file_says_how_much_is_missing(make):
    with pytest.warns(EarmarkWarning, match=r"2\.0 s of a stated 4\.0"):
        assert Audio(cut(make(), 4 * RATE)).duration == approx(2, abs=0.01)


def test_a_corpus_refuses_labels_past_the_audio():
    write_audio("c/test/a.wav", tone(440, 4)), write("c/test/a.rttm", rttm("a", (0, 9, "sp")))
    with pytest.raises(InputError, match=r"lasts 4\.0 s, but its labels go on to 9\.0 s"):
        load_corpus("c")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.mp3", "ffconcat version 1.0\nfile base.wav\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:20\n#EXTINF:20,\nbase.wav\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_file_never_opens_another(name, text):
    plant()
    with pytest.raises(InputError, match=re.escape(name)):
        Audio(write(name, text)).samples()


def test_no_media_file_in_a_folder_is_passed_over():
    Path("in/.Trash").mkdir(parents=True)
    plant(seconds=3, spans=[(1, 2)])
    outputs = ["in/seen.wav", "in/.Trash/deleted.wav", "-f mpegts in/camcorder.MTS", "-f mpegts in/capture.m2t"]
    outputs += ["-f vob in/dvd.VOB", "-f mp2 in/radio.mpa", "-f mp2 in/playout.s48", "in/surround.eac3"]
    ffmpeg("-i base.wav", *outputs, "in/lossless.wv", "-strict -2 in/film.dts", "-f flac in/odd.take2")
    write("in/notes.txt", "mine")
    assert "10 labelled, 1 skipped (1 .txt)" in cli("segment", "in", "--out", "out").stderr
    chosen = segment_files("in", include=["*.m*"], exclude=["radio*"])
    assert [result.id for result in chosen] == ["camcorder", "capture"] and len(chosen.skipped) == 9


@pytest.mark.parametrize("tree", [False, True])
def test_files_of_one_name_get_ids_that_are_read_back(tree):
    plant("in/show.wav"), plant("in/01/news.wav"), plant("in/02/other.wav")
    ffmpeg("-i in/show.wav in/show.mp3 in/02/news.mp3")
    ids = {result.id for result in segment_files("in", out="out", tree=tree)}
    assert ids == {"show.wav", "show.mp3", "01/news", "02/news", "other"}
    convert("out", "all.csv")
    assert set(read_labels("all.csv").timelines) == set(score("out", "all.csv").tallies) == ids


CODECS = {"ts": "mp2", "mp4": "aac", "mkv": "libopus", "ogg": "libvorbis"}


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("suffix", CODECS)
def test_random_damage_never_moves_a_tone(suffix, seed):
    rng = random.Random(f"{suffix} {seed}")
    gap_s = rng.choice([0, 0, 3, 40]) if suffix in ("ts", "mkv") else 0
    options = (
        f"-af asetpts='PTS+gte(T,10)*{gap_s}/TB' -c:a {CODECS[suffix]} {'-movflags faststart' * (suffix == 'mp4')}"
    )
    data = bytearray(ffmpeg("-i", plant(), options, f"a.{suffix}").read_bytes())
    planted = [TONES[0], (16 + gap_s, 18 + gap_s)]
    if suffix == "ts" and rng.random() < 0.5:
        data *= 2
        planted += [(start + 20 + gap_s, end + 20 + gap_s) for start, end in planted]
    for _ in range(rng.randrange(4)):
        at, size = rng.randrange(len(data) // 4, len(data)), rng.choice([1, 188, 1500])
        data[at : at + size] = rng.choice([bytes(size), b""]) if suffix != "mp4" else bytes(size)
    Path(f"b.{suffix}").write_bytes(data[: rng.choice([len(data), rng.randrange(len(data) // 2, len(data))])])
    try:
        with warnings.catch_warnings(action="ignore"):
            found = find_tones(f"b.{suffix}")
    except InputError as error:
        assert f"b.{suffix}: " in str(error)
        return
    tones = [span for span in found if span[1] - span[0] > 0.3]
    assert tones and all(any(start - 0.1 <= a and b <= end + 0.1 for start, end in planted) for a, b in tones), found
