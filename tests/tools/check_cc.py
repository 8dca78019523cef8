#!/usr/bin/env python3
"""Checks trefoil-cc.

    check_cc.py TREFOIL_CC RUN_FILE [unittest's arguments]
"""
import os
import re
import shutil
import sys
import unittest
from pathlib import Path

from tool_test import ToolTest

CC, RUN_FILE = os.path.abspath(sys.argv.pop(1)), os.path.abspath(sys.argv.pop(1))
HERE = Path(__file__).resolve().parent
SLOW = str(HERE / "slow.cl")
STORE = "kernel void k(global int *x) { x[get_global_id(0)] = VALUE; }\n"
SEVEN = STORE.replace("VALUE", "7")


class Compiler(ToolTest):
    def cc(self, *arguments: str, status: int = 0) -> str:
        """Returns the output, or the complaint."""
        result = self.start(CC, *arguments, status=status)
        self.assertEqual(result.stdout if status else result.stderr, "")
        return result.stderr if status else result.stdout

    def shell(self, command: str, status: int = 0) -> str:
        return self.start("sh", "-c", command, CC, status=status).stderr

    def write(self, name: str, contents: str | bytes) -> str:
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(contents.encode() if isinstance(contents, str)
                                         else contents)
        return name

    def result_of(self, name: str) -> int:
        return int(self.start(RUN_FILE, PROGRAM=name).stdout)

    def test_findings_are_at_the_planted_lines(self) -> None:
        planted = {(number, match[1])
                   for number, line in enumerate(Path(SLOW).read_text().splitlines(), 1)
                   if (match := re.search(r"/\* (\w+) \*/$", line))}
        self.cc("--emit=spirv", "-g", SLOW)
        self.cc("-c", "-g", SLOW, "-o", "object.bin")
        for inputs in [SLOW], ["slow.spv"], ["object.bin", self.write("k.cl", SEVEN)]:
            report = self.cc("--emit=report", *inputs)
            found = {(int(number), label) for number, label in
                     re.findall(r"^.*slow\.cl:(\d+): ([\w ]+):", report, re.M)}
            self.assertLessEqual(planted, found, report)
            self.assertLessEqual({label for _, label in found - planted}, {"spill", "reload"})
            # Other lines may spill a little too.
            spills = re.findall(r"slow\.cl:(\d+): spill: (\d+)", report)
            self.assertIn((int(max(spills, key=lambda spill: int(spill[1]))[0]), "spill"), planted)

    def test_the_rare_paths_of_built_ins_are_left_out(self) -> None:
        self.write("k.cl", STORE.replace("VALUE", "999 * sin(x[get_global_id(0)] * 1.5f)"))
        report = self.cc("--emit=report", "--global=16", "k.cl")
        self.assertNotRegex(report, r"gather:|spill: \d\d")

    def test_debug_information_of_other_compilers_gives_lines(self) -> None:
        self.write("k.spvasm", """OpCapability Addresses OpCapability Kernel
            %debug = OpExtInstImport "OpenCL.DebugInfo.100" OpMemoryModel Physical64 OpenCL
            OpEntryPoint Kernel %k "k" %file = OpString "other.c"
            %void = OpTypeVoid %int = OpTypeInt 32 0 %one = OpConstant %int 1
            %pointer = OpTypePointer CrossWorkgroup %int %type = OpTypeFunction %void %pointer
            %source = OpExtInst %void %debug DebugSource %file OpLine %file 41 0
            %k = OpFunction %void None %type %x = OpFunctionParameter %pointer %start = OpLabel
            %scope = OpExtInst %void %debug DebugNoScope OpLine %file 42 0
            OpStore %x %one OpReturn OpFunctionEnd""")
        self.start("spirv-as", "--target-env", "spv1.2", "k.spvasm", "-o", "k.spv")
        self.assertIn("other.c:42:", self.cc("--emit=asm", "-g", "k.spv"))
        self.cc("--emit=spirv", "-g", SLOW)
        self.start("spirv-val", "slow.spv")

    def test_the_report_counts_lanes(self) -> None:
        self.assertRegex(self.cc("--emit=report", "--kernel=plain", SLOW),
                         r"^kernel plain.*\n.*100% of them.*\n  no gathers.*\n$")
        self.assertRegex(self.cc("--emit=report", "--kernel=reverse", "--local=3", SLOW),
                         r"groups of 3 x 1 x 1:\n.* (18|37|75)% of them")
        self.assertIn("lanes: 1 of",
                      self.cc("--emit=report", "--kernel=reverse", "--local=1", SLOW))

    def test_each_listing_is_in_its_language(self) -> None:
        for options, text in ((["--emit=nir"], "load_local_invocation_id"),
                              (["--emit=nir", "--device=llvmpipe"], "NIR, specialised"),
                              (["--emit=llvm"], "define void @kernel("),
                              (["--emit=asm", "-g"], "slow.cl:6:"),
                              (["--emit=llvm", "--arch=sm_80"], "nvptx64"),
                              (["--emit=ptx", "--arch=sm_80"], ".target sm_80")):
            self.assertIn(text, self.cc(*options, "--kernel=plain", SLOW))

    def test_images_and_inline_ptx_need_no_launch(self) -> None:
        self.write("k.cl", """kernel void k(read_only image2d_t a, write_only image2d_t b) {
            const sampler_t s = CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP;
            int2 at = (int2)(get_global_id(0), get_global_id(1));
        #ifdef PTX
            asm("brev.b32 %0, %0;" : "+r"(at.x));
        #endif
            write_imagef(b, at, read_imagef(a, s, convert_float2(at) / 3)); }""")
        self.assertIn("k.cl:7: ", self.cc("--emit=report", "--global=512,512", "k.cl"))
        ptx = self.cc("--emit=ptx", "--arch=sm_90", "-DPTX", "k.cl")
        self.assertEqual((ptx.count(".entry"), ptx.count("brev.b32")), (1, 1))
        self.assertIn("inline PTX", self.cc("--emit=spirv", "--arch=sm_90", "-DPTX", "k.cl",
                                            status=1))
        if assembler := shutil.which(os.environ.get("PTXAS", "ptxas")):
            self.start(assembler, "-arch=sm_90", self.write("k.ptx", ptx))

    def test_what_it_writes_runs(self) -> None:
        self.write("a folder/k.cl", '#include "value.h"\nglobal int more = 2;\n' + STORE)
        self.write("a folder/value.h", "#define VALUE (TEXT[1] + more)\n")
        options = ["-cl-std=CL3.0", "-D", "TEXT=\"a' b\"", "a folder/k.cl"]
        self.cc(*options)
        self.cc("--emit", "spirv", *options)
        self.cc("k.spv", "-oagain.bin")
        for name in "k.bin", "k.spv", "again.bin":
            self.assertEqual(self.result_of(name), ord("'") + 2)

    def test_files_are_linked(self) -> None:
        self.write("k.cl", "int f(void);\n" + STORE)
        self.write("f.cl", "int f(void) { return 5; }")
        self.assertIn("'f' is called but not defined", self.cc("-DVALUE=f()", "k.cl", status=1))
        self.cc("-c", "f.cl")
        for kind, name in ("binary", "k.bin"), ("spirv", "k.spv"):
            self.cc("--emit", kind, "--options=-D 'VALUE=f() + 1'", "k.cl", "f.bin")
            self.assertEqual(self.result_of(name), 6)
        self.assertIn("executable", self.cc("k.bin", "f.bin", "-o", "x", status=1))

    def test_diagnostics_are_the_drivers(self) -> None:
        name = self.write('a "b"\\??!.cl', "\n#warning careful\n" + STORE)
        for options, status in ("-DVALUE=1", 0), ("-DVALUE=no", 1), ("-cl-wrong", 2):
            log = self.start(RUN_FILE, PROGRAM=name, OPTIONS=options, status=min(status, 1)).stdout
            self.assertTrue(log)
            self.assertEqual(self.start(CC, options, name, status=status).stderr,
                             log.removesuffix("1\n").replace("program.cl", name))

    def test_files_as_editors_save_them(self) -> None:
        text = "// größe\n#define VALUE \\\n 7\n" + STORE.rstrip()
        for encoding in "utf-8-sig", "latin-1", "utf-16", "utf-16-be":
            mark = "\ufeff" * encoding.endswith("be")
            self.cc(self.write("k.cl", (mark + text.replace("\n", "\r\n")).encode(encoding)))
            self.assertEqual(self.result_of("k.bin"), 7)
        self.cc(self.write("empty.cl", ""))
        self.cc("--", self.write("-k.cl", SEVEN))

    def test_standard_streams(self) -> None:
        self.write("k.cl", SEVEN)
        self.shell('"$0" --emit=spirv - <k.cl | "$0" - >piped.bin')
        self.assertEqual(self.result_of("piped.bin"), 7)
        self.assertIn("<stdin>:1:", self.shell('echo wrong | "$0" -', status=1))
        self.assertIn("No space", self.shell('"$0" --emit=asm k.cl >/dev/full', status=1))
        self.assertIn("overwrite", self.shell('"$0" - -o k.cl <k.cl', status=2))

    def test_a_failure_writes_nothing(self) -> None:
        self.write("k.cl", SEVEN)
        failures: tuple[tuple[list[str], int, str], ...] = (
            (["missing.cl"], 1, "cannot read missing.cl: No such file"),
            (["."], 1, "Is a directory"),
            (["\x1b\n"], 1, "cannot read ??:"),
            (["k.cl", "-o", "missing/k.bin"], 1, "cannot write missing/k.bin"),
            (["k.cl", "-o", "./k.cl"], 2, "overwrite"),
            ([self.write("short.spv", b"\3\2\x23\7\0")], 1, "damaged"),
            ([self.write("short", b"TREFOIL\0")], 1, "damaged"),
            (["k.cl", "--emit=asm", "--kernel=other"], 1, "no kernel other"),
            (["k.cl", "--emit=asm", "--local=4096"], 1, "too large"),
            (["k.cl", "--device=none"], 1, "no device none"),
            ([], 2, "no input"),
            (["k.cl", "--wrong"], 2, "unknown option"),
            (["k.cl", "-D"], 2, "a value must follow"),
            (["k.cl", "--emit=asm", "--local=0"], 2, "sizes"),
            (["k.cl", "--arch=sm_20"], 2, "architecture"),
            (["k.cl", "--emit=report", "--arch=sm_90"], 2, "cannot emit"))
        for arguments, status, text in failures:
            self.assertIn(text, self.cc(*arguments, status=status))
        self.assertIn("too large", self.shell('ulimit -f 1; "$0" ' + SLOW, status=1))
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()),
                         ["k.cl", "short", "short.spv"])
        self.assertEqual((self.folder / "k.cl").read_text(), SEVEN)

    def test_statistics_have_the_build(self) -> None:
        self.assertRegex(self.start(CC, self.write("k.cl", SEVEN), TREFOIL_STATS="1").stderr,
                         r"\n +1 .* compile source\n")

    def test_the_manual_page_has_every_option(self) -> None:
        self.assertRegex(self.cc("--version"), r"^trefoil-cc \d+\.\d+")
        page = (HERE / "../../tools/cc/trefoil-cc.1").read_text().replace("\\-", "-")
        self.assertEqual(set(re.findall(r"--\w+", self.cc("--help"))),
                         set(re.findall(r"--\w+", page)))


unittest.main()
