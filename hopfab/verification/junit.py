"""A verdict as JUnit XML, which CI servers read."""

from xml.etree import ElementTree

from hopfab.outputs import MARK
from hopfab.verification.verdict import Verdict


def junit_xml(verdict: Verdict) -> str:
    """One test case for each check."""
    root = ElementTree.Element("testsuites")
    root.append(ElementTree.Comment(f" {MARK} "))
    failures = sum(not check.passed for check in verdict.checks)
    suite = ElementTree.SubElement(
        root, "testsuite", name="hopfab", tests=str(len(verdict.checks)), failures=str(failures)
    )
    for check in verdict.checks:
        case = ElementTree.SubElement(suite, "testcase", classname="hopfab.verify", name=check.on)
        if not check.passed:
            reason = check.first or next(iter(check.problems), "no probe was run")
            ElementTree.SubElement(case, "failure", message=str(reason)).text = repr(verdict)
        ElementTree.SubElement(case, "system-out").text = str(check)
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True).decode() + "\n"
