"""Adds up pytest's reports. CTest sees one result a file, which would hide a skip among passes."""

from collections import Counter, defaultdict
from pathlib import Path
from xml.etree import ElementTree


def summary(folder: Path) -> str:
    passed = failed = 0
    skips: Counter[str] = Counter()
    cpu: dict[str, float] = defaultdict(float)
    for report in sorted(folder.glob("*.xml")):
        for case in ElementTree.parse(report).iter("testcase"):
            for seconds in case.findall("properties/property[@name='cpu']"):
                cpu[report.name.split(".")[0]] += float(seconds.attrib["value"])
            skip = case.find("skipped")
            if case.find("failure") is not None or case.find("error") is not None:
                failed += 1
            elif skip is not None:
                skips[skip.get("message", "")] += 1
            else:
                passed += 1
    lines = [f"Skipped {count} because: {reason}" for reason, count in skips.items()]
    if cpu:
        parts = ", ".join(f"{folder} {seconds:.0f}" for folder, seconds in cpu.items())
        lines.insert(0, f"{sum(cpu.values()):.0f} CPU seconds: {parts}")
    return "\n".join([*lines, f"{passed} passed, {failed} failed, {sum(skips.values())} skipped"])
