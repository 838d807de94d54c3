"""Numeric spellings, which the CMake parser and arch.hpp must read alike."""

import re

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

BOTH = "8.6-virtual 8.6"
NUMBERS = [
    *((text, "8.6") for text in ("8.6", "sm_86", "SM86", "86-real", "8.6-REAL")),
    *((text, BOTH) for text in ("8.6+PTX", "8.6+ptx", "86", "86+PTX", "-arch=sm_86")),
    *((text, "8.6-virtual") for text in ("compute_86", "86-virtual", "8.6-virtual")),
    ("8 12", "8.0 12.0"),
    ("9.0A 10.0F", "9.0a 10.0f"),
    ("90a", "9.0a-virtual 9.0a"),
    ("9.0(8.0) 9.0a(9.0a)", "9.0(8.0) 9.0a"),
    ("8.6(8.0)+PTX", "8.0-virtual 8.6(8.0)"),
    ("cc80,cc90", "8.0 9.0"),
    ("-gpu=cc86,CC120", "8.6 12.0"),
    ('-gpu="cc80,cc90"', "8.0 9.0"),
]
PRODUCTS = [
    ("NVIDIA H100 80GB HBM3", "9.0"),
    (
        "NVIDIA H100 80GB HBM3\nNVIDIA A100-SXM4-80GB\r\nTesla V100S-PCIE-32GB Tesla T4",
        "7.0 7.5 8.0 9.0",
    ),
    ("NVIDIA GH200 480GB, NVIDIA H20-3e, NVIDIA A10-24Q", "8.6 9.0"),
    ("RTX 4080 SUPER", "8.9"),
    ("GeForce\u00a0RTX\u00a03090 Ti 24 GB GDDR6X", "8.6"),
    ("NVIDIA GeForce RTX 2080 with Max-Q Design; rtx-4090", "7.5 8.9"),
    ("RTX PRO 6000 Blackwell", "12.0"),
    ("NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition", "12.0"),
    ("RTX A2000", "8.6"),
    ("Quadro RTX 6000, NVIDIA RTX 6000 Ada Generation", "7.5 8.9"),
    ("Quadro RTX 6000 Ada", "8.9"),
    ("Jetson AGX Orin 64GB, Jetson Orin Nano", "8.7"),
    ("RTX;4090;NVIDIA;A100;80GB;PCIe", "8.0 8.9"),
    ("['RTX 4090', \"H100 NVL\"]", "8.9 9.0"),
    ("RTX 4090+PTX", "8.9-virtual 8.9"),
    ("NVIDIA A100-SXM4-40GB MIG 1g.5gb, NVIDIA-H100-80GB-HBM3-MIG-1c.3g.40gb", "8.0 9.0"),
    ("Orin (nvgpu), A100 (80 GB), RTX 6000 (Ada)+PTX", "8.0 8.7 8.9-virtual 8.9"),
    ("(RTX 3050, RTX 3050 A)", "8.6 8.9"),
    ("A100 (H100)", "8.0 9.0"),
    # A number after a name is an entry of its own.
    ("NVIDIA H100 80 8.6", "8.0-virtual 8.0 8.6 9.0"),
]
# Each is 8.0 and 9.0.
SEPARATED = [
    "9.0;8.0;;9.0;",
    "8.0, 9.0,",
    "\t8.0\r\n9.0\n",
    "['8.0', \"9.0\"]",
    "(8.0, 9.0)",
    "{8.0,9.0}",
    "[8.0; 9.0",
    "8.0\\;9.0",
    '\\"8.0 9.0\\"',
    "8.0 \\\n 9.0",
    "\ufeff8.0\u00a09.0",
    "\u201c8.0\u20099.0\u201d",
]
NVCC_FLAGS = [
    ("-gencode arch=compute_80,code=sm_90", "9.0(8.0)"),
    ("-gencode;arch=compute_80,code=sm_80;-gencode;arch=compute_90,code=sm_90", "8.0 9.0"),
    ("--generate-code=arch=compute_86,code=[compute_86,sm_86]", BOTH),
    ('--generate-code arch=compute_86,code=\\"sm_86,compute_86\\"', BOTH),
    ("-gencode=arch=compute_80,code=[sm_80, sm_90] sm_100", "8.0 9.0(8.0) 10.0"),
    ('["-gencode", "arch=compute_80,code=sm_86", "sm_90"]', "8.6(8.0) 9.0"),
    ("-gencode code=sm_90,arch=compute_80", "9.0(8.0)"),
    ("-GENCODE ARCH=COMPUTE_90A,CODE=SM_90A", "9.0a"),
    ("-arch compute_86", "8.6-virtual"),
    ("--gpu-code=sm_80,sm_86 --gpu-architecture=compute_80", "8.0 8.6(8.0)"),
    ("-arch=sm_90a", "9.0-virtual 9.0a-virtual 9.0a"),
]
TYPOS = [
    ("9.0.a", "9.0a"),
    ("sm_8.6", "8.6"),
    ("8_6", "8.6"),
    ("8.60", "8.6"),
    ("8.6PTX", "8.6+PTX"),
    ("8.6+PXT", "8.6+PTX"),
    ("9a", "9.0a"),
    ("9.0f", "9.0a"),
    ("8.0a", "8.0"),
    ("compute86", "8.6-virtual"),
    ("cc8.6", "8.6"),
]
REFUSED = [
    ("8.6 +PTX", "Write +PTX straight after its number"),
    ("9.0(8.0", '"9.0(8.0"'),
    ("any", '"any"'),
    ("0", '"0"'),
    ("gfx942", "is an AMD GPU"),
    ("gfx90a:xnack+", "is an AMD GPU"),
    ("lto_80", "is code for link-time optimization"),
    ("RTX 6000", "starts no product's name"),
    ("NVIDIA X900", "starts no product's name"),
    ("NVIDIA H100 Ultra", '"Ultra"'),
    ("A100-H100", '"A100-H100"'),
    ("A100-8.6", '"A100-8.6"'),
    ("A100 MIG", '"MIG"'),
    ("NVIDIA TITAN X", "starts no product's name"),
    ("sm_12", '"sm_12"'),
    ("-gencode", '"-gencode"'),
    ("-code=sm_80", '"-code=sm_80"'),
    ("-gencode arch=compute_80,code=compute_90", 'arch=compute_80,code=compute_90"'),
    ("-gencode arch=compute_80,code=lto_80", 'arch=compute_80,code=lto_80"'),
    ("-gencode arch=sm_80,code=sm_80", 'arch=sm_80,code=sm_80"'),
    ("8.\uff16", '"8.\uff16"'),
    ("8.0\\x", '"8.0\\x"'),
    ("8.0 " * 1001, "more than the limit of 1,000 entries"),
    ("8.0" + " " * 65536, "longer than the limit of 64 KiB"),
    ("x" * 60000, 'xxx..."'),
]

QUICK = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
ANY_TEXT = st.text("0189.;, +-_=()[]{}\\\"'$<>@#afsmPTX\né", max_size=12)


def spellings(entry, with_flags):
    code = re.match(r"[\d.]+[af]?", entry)[0]
    name = code.replace(".", "")
    flag = f"-gencode arch=compute_{name},code="
    if entry.endswith("+PTX"):
        words, flags = [name, f"sm_{name} compute_{name}"], [f"{flag}[sm_{name},compute_{name}]"]
    elif entry.endswith("-virtual"):
        words, flags = [f"compute_{name}", f"{name}-virtual"], [f'{flag}"compute_{name}"']
    else:
        words, flags = [f"sm_{name}", f"sm{name}", f"{name}-real"], [f"{flag}[sm_{name}]"]
    return st.sampled_from([entry, *words, *(flags if with_flags else [])])


@st.composite
def respelled(draw, entries, with_flags):
    entries = draw(st.permutations(entries + draw(st.lists(st.sampled_from(entries), max_size=2))))
    text = ""
    for entry in entries:
        word = draw(st.sampled_from([str, str.upper, str.lower]))(
            draw(spellings(entry, with_flags))
        )
        text += draw(st.sampled_from(["{}", "'{}'", '"{}"'])).format(word)
        text += draw(st.sampled_from([";", ",", " ", ", ", "\n", "\r\n", "\t", ";;"]))
    return draw(st.sampled_from(["{}", "[{}]", "({})"])).format(text)
