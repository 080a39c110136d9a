"""What every command promises, whatever its engine. $SERIATIM names the program."""

import json
import os
import random
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

SERIATIM = os.environ["SERIATIM"]
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
CHECK = ["check", "--model", "register"]
# The command, an input, and its exit status.
SAMPLES = [
    (CHECK, EXAMPLES / "check/stale_read.jsonl", 1),
    (["explore"], EXAMPLES / "explore/lost_update.cpp", 1),
    (["prove", "--no-cache"], EXAMPLES / "prove/spin_lock.civl", 0),
]
ENDLESS_PROGRAM = "int main() { for (volatile unsigned long n = 0;; n = n + 1) {} }"
ENDLESS_SOLVER = "#!/bin/sh\nexec sleep 600\n"


def processes_with(setting):
    found = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        try:
            if setting.encode() in environment.read_bytes().split(b"\0"):
                found.append(environment.parent.name)
        except OSError:
            continue
    return found


class CommandLine(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" café")))
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.environment = {
            **os.environ,
            "TMPDIR": str(self.temporary),
            "XDG_CACHE_HOME": str(self.folder / "cache"),
        }

    def tearDown(self):
        self.assertEqual(list(self.temporary.iterdir()), [])
        self.assertEqual(processes_with(f"TMPDIR={self.temporary}"), [])

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def start(self, *words, prefix=(), **options):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options}
        command = [*prefix, SERIATIM, *words]
        return subprocess.Popen(command, env=self.environment, text=True, **streams)

    def expect(self, status, *words, **options):
        child = self.start(*words, **options)
        output = "".join(text or "" for text in child.communicate(timeout=120))
        self.assertEqual(child.returncode, status, f"{words}\n{output}")
        return output

    def report(self, status, command, *words):
        return json.loads(self.expect(status, *command, "--json", *words))

    def test_help_manual_and_completion_name_every_option(self):
        self.assertRegex(self.expect(0, "--version"), r"^seriatim \d+\.\d+\.\d+\n$")
        manual = self.expect(0, "--man").replace("\\-", "-")
        scripts = [self.expect(0, "--completion", shell) for shell in ("bash", "zsh", "fish")]
        subprocess.run(["bash", "-n"], input=scripts[0], text=True, check=True)
        for command, _, _ in SAMPLES:
            page = self.expect(0, command[0], "--help")
            self.assertIn("Examples:", page)
            options = [line.split()[0] for line in page.splitlines() if line.startswith("  --")]
            self.assertLessEqual({"--json", "--timeout", "--memory", "--jobs"}, set(options))
            for option in options:
                for text in (manual, *scripts):
                    self.assertIn(option[2:], text)

    def test_bad_usage_is_an_error(self):
        for words in ([], ["verify"], ["check"], [*CHECK, "--timeout", "soon", "-"]):
            self.assertIn("error", self.expect(2, *words))

    def test_the_worst_input_sets_the_status(self):
        good = self.write("good.jsonl", '{"process":0,"f":"write","input":1,"call":0,"return":1}')
        self.expect(0, *CHECK, good)
        self.expect(1, *CHECK, SAMPLES[0][1], good)
        self.expect(2, *CHECK, self.folder / "absent", SAMPLES[0][1])

    def test_windows_files_in_odd_places_give_the_same_report(self):
        def essence(report):
            return [(finding["message"], finding.get("line")) for finding in report["findings"]]

        for command, sample, status in SAMPLES:
            saved = b"\xef\xbb\xbf" + sample.read_bytes().replace(b"\n", b"\r\n")
            odd = self.report(status, command, self.write(sample.name, saved))
            self.assertEqual(essence(odd), essence(self.report(status, command, sample)))

    def test_every_form_of_report_tells_the_same(self):
        junit, sarif = self.folder / "out.xml", self.folder / "out.sarif"
        for command, sample, status in SAMPLES:
            text = self.expect(status, *command, "--junit", junit, "--sarif", sarif, sample)
            self.assertNotIn("\x1b", text)
            self.assertEqual(len(ElementTree.parse(junit).findall(".//failure")), status)
            self.assertEqual(len(json.loads(sarif.read_text())["runs"][0]["results"]), status)

    def test_files_that_are_no_input_are_errors(self):
        noise = random.Random(1).randbytes(5000)
        for command, sample, _ in SAMPLES:
            whole = sample.read_bytes().rstrip()
            for content in (b"", noise, whole[:-1]):
                self.report(2, command, self.write(sample.name, content))
            self.assertIn(
                "absent", self.expect(2, *command, self.folder / f"absent{sample.suffix}")
            )
            self.expect(2, *command, self.temporary)

    def test_a_full_disk_is_an_error(self):
        for command, sample, _ in SAMPLES:
            with open("/dev/full", "w") as full:
                said = self.expect(2, *command, sample, stdout=full, stderr=subprocess.PIPE)
            self.assertIn("No space left", said)
            nowhere = self.folder / "absent/out.xml"
            self.assertIn(str(nowhere), self.expect(2, *command, "--junit", nowhere, sample))

    def test_a_page_that_does_not_fit_leaves_the_old_one(self):
        page = self.write("page.html", "old")
        limit = ["prlimit", "--fsize=4096"]
        self.expect(2, *CHECK, "--html", page, SAMPLES[0][1], prefix=limit)
        self.assertEqual(page.read_text(), "old")
        self.assertEqual(set(self.folder.iterdir()), {page, self.temporary})

    def endless_runs(self):
        solver = self.write("z3", ENDLESS_SOLVER)
        solver.chmod(0o755)
        yield [*CHECK, "-"]
        yield ["explore", self.write("endless.cpp", ENDLESS_PROGRAM)]
        yield ["prove", "--solver", solver, SAMPLES[2][1]]

    def expect_unknown(self, child):
        with child:
            self.assertEqual(child.wait(timeout=60), 3, child.args)
            self.assertIn("unknown", child.stdout.read())

    def test_a_time_limit_gives_unknown(self):
        for words in self.endless_runs():
            self.expect_unknown(self.start(*words, "--timeout", "1", stdin=subprocess.PIPE))

    def test_ctrl_c_gives_unknown(self):
        for words in self.endless_runs():
            child = self.start(*words, stdin=subprocess.PIPE)
            time.sleep(1.5)
            child.send_signal(signal.SIGINT)
            self.expect_unknown(child)


if __name__ == "__main__":
    unittest.main()
