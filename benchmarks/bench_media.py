"""`segment` on broadcast formats beside ffmpeg's bare decoding, through a pipe, and live."""

import json
import subprocess
import threading
import time

from harness import EARMARK, Figure, mix, seconds_and_peak_mb, wall_and_cpu_seconds

FFMPEG = ["ffmpeg", "-nostdin", "-v", "error"]
CODECS = {
    "MP3": "libmp3lame -b:a 192k a.mp3",
    "AAC": "aac -b:a 128k a.m4a",
    "FLAC": "flac a.flac",
    "Opus": "libopus -b:a 96k a.opus",
    "MP2 in a TS": "mp2 -b:a 192k a.ts",
}
LIVE_S = 150


def figures(work):
    hour = mix(work / "corpus", train=0, test=1, minutes=60) / "test" / "test01.wav"
    for name, options in CODECS.items():
        stereo = ["-af", "aresample=48000,pan=stereo|c0=c0|c1=c0,adelay=0|3", "-c:a", *options.split()]
        subprocess.run([*FFMPEG, "-i", hour, *stereo], cwd=work, check=True)
        file = work / options.split()[-1]
        commands = [EARMARK, "segment", file], [*FFMPEG, *f"-threads 1 -i {file} -ac 1 -ar 16000 -f null -".split()]
        rounds = [[wall_and_cpu_seconds(command) for command in commands] for _ in range(5)]
        for place, (clock, limit) in enumerate((("wall", 1.1), ("CPU", 1.6))):
            ours, theirs = (min(one[side][place] for one in rounds) for side in (0, 1))
            yield Figure(
                f"An hour of {name}, {clock} time", ours, "s", "ffmpeg", theirs, limit=round(limit * theirs, 2)
            )

    source = [*FFMPEG, "-stream_loop", "23", "-i", work / "a.mp3", "-c", "copy", "-f", "mp3", "-"]
    with subprocess.Popen(source, stdout=subprocess.PIPE) as pipe:
        seconds, peak_mb = seconds_and_peak_mb([EARMARK, "segment", "-"], stdin=pipe.stdout)
    yield Figure("24 h of MP3 through a pipe", seconds)
    yield Figure("The same, peak memory", peak_mb, "MB", limit=300)
    yield Figure("From a boundary to its line, at worst", measure_delay(work / "a.mp3"), limit=15)


def measure_delay(file):
    """The file is sent as fast as it plays, which its constant bit rate makes easy."""
    data, bytes_per_s = file.read_bytes(), 192_000 // 8
    with subprocess.Popen(
        [EARMARK, "segment", "-", "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        start = time.monotonic()

        def send():
            for tenth in range(10 * LIVE_S):
                time.sleep(max(0, start + (tenth + 1) / 10 - time.monotonic()))
                process.stdin.write(data[tenth * bytes_per_s // 10 : (tenth + 1) * bytes_per_s // 10])
                process.stdin.flush()
            process.stdin.close()

        threading.Thread(target=send).start()
        return max(time.monotonic() - start - json.loads(line)["end"] for line in process.stdout)
