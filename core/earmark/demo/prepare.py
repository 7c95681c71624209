"""Setting the demo up in a folder."""

from pathlib import Path

from earmark.corpus.mix import Mix, mix_corpus
from earmark.corpus.sources import Source, read_sources
from earmark.files import AnyPath, replacing
from earmark.progress import Progress, no_progress
from earmark_scorer import InputError

AUDIO = Path(__file__).with_name("audio")
# The shipped network has never heard these speakers, artists and noises.
TEST_GROUPS = (
    *("asterisk-carlo", "menardi-paola-dal-zot"),
    *("manolo-camp", "kalsan", "dizzy-crow", "sander-van-oirschot"),
    *("0ad-river", "megaglest-wind", "redeclipse-nightcrickets", "stk-steamlocomotive", "flare-rain"),
)
_MIX = Mix(train=8, dev=2, test=4, minutes=4.0, test_groups=TEST_GROUPS)


def demo_campaign(folder: AnyPath = "earmark-demo", *, progress: Progress = no_progress) -> Path:
    """Mix the corpus `demo` and write `campaign.toml` in the folder, unless they are there. Returns that file.

    >>> demo_campaign("earmark-demo").name  # doctest: +SKIP
    'campaign.toml'
    """
    folder = Path(folder)
    corpus, campaign = folder / "demo", folder / "campaign.toml"
    mixed = (corpus / "mix.json").exists()
    if campaign.exists() and not mixed and campaign.read_bytes() != _template():
        raise InputError(f"{campaign}: is not the demo's; give the demo a folder of its own")
    if not mixed:
        mix_corpus(AUDIO, corpus, _MIX, progress=progress)
    if not campaign.exists():
        with replacing(campaign) as draft:
            draft.write_bytes(_template())
    return campaign


def demo_sources() -> list[Source]:
    """The openly licensed recordings that the demo is mixed from, less those that it is tested on.

    >>> sorted({source.kind for source in demo_sources()})
    ['mu', 'no', 'sp']
    """
    return [source for source in read_sources(AUDIO) if source.group not in TEST_GROUPS]


def _template() -> bytes:
    return Path(__file__).with_name("campaign.toml").read_bytes()
