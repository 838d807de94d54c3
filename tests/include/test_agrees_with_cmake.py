"""The CMake code and arch.hpp each have a parser and the rules for images. Seeded lists go through
both, and the answers must be the same."""

import random
import re

import pytest

from support import model
from support.machines import compiled
from support.tools import cases, literal, run

pytestmark = pytest.mark.build

TOOLKITS = [
    "12.9",
    "13.0",
    *(pytest.param(each, marks=pytest.mark.full) for each in ("12.4", "13.5")),
]
NUMBERS = [
    "8.0",
    "8.6",
    "80",
    "86",
    "9.0a",
    "90a",
    "10.0f",
    "100f",
    "10.1",
    "12",
    "8",
    "8.0a",
    "1.0",
]
WORDS = ["{0}", "{0}+PTX", "{0}-real", "{0}-virtual", "sm_{2}", "sm{2}", "compute_{2}", "{0}({1})"]
WORDS += ["{0}({1})+ptx", "{0};(;{1};)", "{0};(;{1};);+PTX", "-arch=sm_{2}", "-arch compute_{2}"]
WORDS += ["-gencode arch=compute_{2},code=sm_{3}", "-gencode=code=sm_{3},arch=compute_{2}"]
WORDS += ["--generate-code=arch=compute_{2},code=[compute_{2},sm_{3}]", "-code=sm_{2},sm_{3}"]
WORDS += ["cc{2}", "-gpu=cc{2}", "NVIDIA A100-SXM4-80GB", "RTX 4080 SUPER+PTX", "RTX;A2000;12;GB"]
WORDS += ["A100 (40 GB)", "H100 MIG 1g.10gb", "GRID A100D-1-10C"]
SEPARATORS = [" ", " ", ";", ";", ",", ", ", "\n", "' '", "\\;"]
SLIPS = [*"0189.;, +-_=()[]{}\"'afsx", "+PTX", ""]


def ask(*question):
    probe = compiled("probes/arch.cpp", "arch", "-fsanitize=undefined", "-D_GLIBCXX_ASSERTIONS")
    return run(probe, *question)


def typed_list(dice):
    """Half of them have a slip of the hand."""
    text = ""
    for _ in range(dice.randint(1, 3)):
        numbers = dice.choices(NUMBERS, k=2)
        text += dice.choice(WORDS).format(*numbers, *(each.replace(".", "") for each in numbers))
        text += dice.choice(SEPARATORS)
    if dice.random() < 0.5:
        at = dice.randrange(len(text))
        text = text[:at] + dice.choice(SLIPS) + text[at + dice.randint(0, 1) :]
    return f"{text.upper() if dice.random() < 0.2 else text} "


@pytest.mark.parametrize(
    ("seed", "count"), [(0, 1000), pytest.param(1, 10000, marks=pytest.mark.full)]
)
def test_parsing(script, seed, count):
    dice = random.Random(seed)
    texts = [typed_list(dice) for _ in range(count)]
    code = "".join(
        f"_smfit_try_parse(images{index} problem {literal(text)})\nshow(images{index})\n"
        for index, text in enumerate(texts)
    )
    theirs = script(code, cuda=None).ok()
    in_cmake = {text: set(theirs[f"images{index}"]) for index, text in enumerate(texts)}
    assert 0.2 < sum(map(bool, in_cmake.values())) / len(in_cmake) < 0.8
    answers = ask("each", *in_cmake).ok().out.splitlines()
    differences = [
        f"{text!r}: {sorted(images)} in CMake, [{answer}] in C++"
        for (text, images), answer in zip(in_cmake.items(), answers)
        if images != set(answer.split())
    ]
    assert len(answers) == len(in_cmake)
    assert not differences, "\n".join(differences)


def images_of(script, cuda):
    """All that the toolkit makes without a pair, and its pairs with a source of the same major."""
    codes = script("smfit_supported_archs(codes)\nshow(codes)", cuda=cuda).ok()["codes"]
    gpus = [code for code in codes if code[-1].isdigit()]
    pairs = [
        f"{code}({source})"
        for code in codes
        for source in codes
        if code != source and not source.endswith("a") and is_later_in_family(code, source)
    ]
    return gpus, [*codes, *(f"{code}-virtual" for code in codes), *pairs]


def is_later_in_family(code, source):
    return model.runs_on(source, model.number(code)) and model.number(code) >= model.number(source)


def in_todays_numbers(gpus):
    return {model.dotted(model.present(model.number(gpu))) for gpu in gpus}


@pytest.mark.parametrize("cuda", TOOLKITS)
def test_naming(script, cuda):
    _, images = images_of(script, cuda)
    code = "".join(
        f'set(SMFIT_GPUS "{image}")\nsmfit_requested_gpus(gpus{index})\nshow(gpus{index})\n'
        for index, image in enumerate(images)
    )
    theirs = script(code, cuda=cuda).ok()
    assert {image: set(ask("names", image, cuda).ok().out.split()) for image in images} == {
        image: in_todays_numbers(theirs[f"gpus{index}"]) for index, image in enumerate(images)
    }


@pytest.mark.parametrize("cuda", TOOLKITS)
def test_which_image_a_gpu_loads(script, cuda):
    gpus, images = images_of(script, cuda)
    dice = random.Random(cuda)
    modules = [[image] for image in images]
    for _ in range(60):
        # Of two cubins with one name, the driver may take either.
        by_name = {re.sub(r"\(.*", "", each): each for each in dice.sample(images, 6)}
        modules.append(list(by_name.values()))
    everything = (1 << len(gpus)) - 1
    code = "_smfit_toolkit(toolkit)\n" + "".join(
        f'_smfit_loaded_images(loads{index} ${{toolkit}} "{";".join(module)}" {everything} '
        f"{everything})\nshow(loads{index})\n"
        for index, module in enumerate(modules)
    )
    theirs = script(code, cuda=cuda).ok()
    for index, module in enumerate(modules):
        ours = ask("loads", " ".join(module), *gpus).ok().out.splitlines()
        loads = zip(gpus, theirs[f"loads{index}"])
        assert ours == [f"{gpu} {image}" for gpu, image in loads if image != "-"], module


def test_each_name_of_the_drivers(script):
    by_capability = cases("products.json")["names"]
    right = {name: capability for capability, names in by_capability.items() for name in names}
    code = "".join(
        f"_smfit_try_parse(images{index} problem {literal(name)})\nshow(images{index})\n"
        for index, name in enumerate(right)
    )
    shown = script(code, cuda=None).ok()
    assert {name: " ".join(shown[f"images{index}"]) for index, name in enumerate(right)} == right
    assert dict(zip(right, map(str.strip, ask("each", *right).ok().out.splitlines()))) == right
