"""Every built-in feature by name: the parts, the 2014 paper's set, and the 11 sets of the 2010 paper's Table 1."""

from earmark_plugins.features.cepstra import Lfcc, Mfcc, Plp
from earmark_plugins.features.compose import Deltas, Stack, Stats
from earmark_plugins.features.descriptors import Bands, Centroid, Chroma, Energy, Entropy, Flux

_MFCC15 = Deltas(Stack((Mfcc(), Energy())))
_PLP7 = Deltas(Stack((Plp(count=7), Energy())))
_PLP5 = Deltas(Stack((Plp(count=5), Energy())))

FEATURES: dict[str, object] = {
    "lfcc": Lfcc(),
    "mfcc": Mfcc(),
    "plp": Plp(),
    "energy": Energy(),
    "chroma": Chroma(),
    "entropy": Entropy(),
    "flux": Flux(),
    "centroid": Centroid(),
    "bands": Bands(),
    "stack": Stack(),
    "deltas": Deltas(),
    "stats": Stats(),
    "lfcc39": Deltas(Stack((Lfcc(), Energy(window_s=0.02)))),
    "mfcc15-mean-var": Stats(_MFCC15, ("mean", "var")),
    "mfcc15-mean-std": Stats(_MFCC15),
    "mfcc15-mean-std-skew": Stats(_MFCC15, ("mean", "std", "skew")),
    "mfcc15-mean-std-skew-kurt": Stats(_MFCC15, ("mean", "std", "skew", "kurt")),
    "mfcc15-mean-std-kurt": Stats(_MFCC15, ("mean", "std", "kurt")),
    "plp7-mean-std": Stats(_PLP7),
    "plp5-mean-std": Stats(_PLP5),
    "plp5-mean-std-skew-kurt": Stats(_PLP5, ("mean", "std", "skew", "kurt")),
    "mfcc15-chroma-mean-std": Stats(Stack((_MFCC15, Chroma()))),
    "mfcc15-chroma-spectral-mean-std": Stats(Stack((_MFCC15, Chroma(), Flux(), Centroid(), Entropy(), Bands()))),
    "mfcc15-chroma-entropy-mean-std": Stats(Stack((_MFCC15, Chroma(), Entropy()))),
}
