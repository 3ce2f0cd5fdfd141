"""Following names across files."""

from posixpath import dirname

import pytest

from cued.code.imports import resolve
from tests.code.language_samples import read

PY, JS, GO, RS = "def f(): pass", "export function f() {}", "package b\nfunc F() {}", "pub fn f() {}"
TSCONFIG = '\ufeff{ // x\n"compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["./src/*"],},},}'
COMPOSER = '{"autoload": {"psr-4": {"App\\\\": "src/"}}}'
# The name is used in the first file.
FOUND = [
    ({"p/a.py": "from .b import f as g", "p/b.py": PY}, "g", "p/b.py::f"),
    ({"p/q/a.py": "from .. import b", "p/b.py": PY}, "b.f", "p/b.py::f"),
    ({"tests/a.py": "import p.b", "src/p/b.py": PY}, "p.b.f", "src/p/b.py::f"),
    ({"a.py": "from p import f", "p/__init__.py": "from .b import *", "p/b.py": PY}, "f", "p/b.py::f"),
    ({"p/a.py": "from . import b", "p/__init__.py": "from . import b", "p/b.py": PY}, "b.f", "p/b.py::f"),
    ({"a.py": "from b import C", "b.py": "class C:\n  def f(): pass"}, "C.f", "b.py::C.f"),
    ({"a.ts": "import {f} from './b.js'", "b.ts": JS}, "f", "b.ts::f"),
    ({"a.ts": "import * as m from './b'", "b/index.ts": "export * from './c'", "b/c.ts": JS}, "m.f", "b/c.ts::f"),
    ({"a.ts": "import {g} from './b'", "b.ts": "function f() {}\nexport {f as g}"}, "g", "b.ts::f"),
    ({"a.tsx": "import G from './b'", "b.tsx": "export default function F() {}"}, "G", "b.tsx::F"),
    ({"a.js": "import g from './b'", "b.js": "export default () => 1"}, "g", "b.js::default"),
    ({"a.js": "const b = require('./b')", "b.js": "exports.f = () => 1"}, "b.f", "b.js::f"),
    ({"a.js": "const B = require('./b')", "b.js": "class C {}\nmodule.exports = C"}, "B", "b.js::C"),
    ({"w/x/a.ts": "import {f} from '@/b'", "w/tsconfig.json": TSCONFIG, "w/src/b.ts": JS}, "f", "w/src/b.ts::f"),
    ({"b/a.go": "package b", "b/c.go": GO, "b/c_test.go": GO}, "F", "b/c.go::F"),
    ({"a.go": 'package a\nimport "m.io/x/b"', "go.mod": "module m.io/x\n", "b/c.go": GO}, "b.F", "b/c.go::F"),
    ({"src/a.rs": "use crate::b::{c::f};", "src/lib.rs": "", "src/b/c.rs": RS}, "f", "src/b/c.rs::f"),
    ({"src/a/c.rs": "use super::*;", "src/a/mod.rs": RS}, "f", "src/a/mod.rs::f"),
    ({"src/main.rs": "mod b;", "src/b.rs": "impl T { fn f() {} }"}, "b.T.f", "src/b.rs::T.f"),
    ({"src/a.rs": "", "src/lib.rs": "pub use b::f;", "src/b.rs": RS}, "crate.f", "src/b.rs::f"),
    ({"s/p/A.java": "import q.B;", "s/q/B.java": "class B { void f() {} }"}, "B.f", "s/q/B.java::B.f"),
    ({"src/test/java/p/A.java": "", "src/main/java/p/B.java": "class B {}"}, "B", "src/main/java/p/B.java::B"),
    ({"p/A.kt": "import q.f\n", "q/Tools.kt": "fun f() {}"}, "f", "q/Tools.kt::f"),
    ({"p/A.cs": "", "p/B.cs": "class B { void F() {} }"}, "B.F", "p/B.cs::B.F"),
    (
        {"a.php": "<?php use App\\X\\B;", "composer.json": COMPOSER, "src/X/B.php": "<?php class B {}"},
        "B",
        "src/X/B.php::B",
    ),
    ({"s/a.c": '#include "b.h"', "s/b.h": "int f(void);", "s/b.c": "int f(void) {}"}, "f", "s/b.c::f"),
    ({"s/a.c": '#include "b.h"', "include/b.h": "#define N 1"}, "N", "include/b.h::N"),
    ({"l/a.rb": "require_relative 'b'", "l/b.rb": "module B\n def self.f; end\nend"}, "B.f", "l/b.rb::B.f"),
    ({"a.sh": "source ./b.sh", "b.sh": "f() { :; }"}, "f", "b.sh::f"),
]
IN_DOUBT = [
    ({"a.py": "", "b.py": PY}, "f"),
    ({"a.py": "import json", "json.py": PY}, "json.f"),
    ({"p/a.py": "import b", "p/__init__.py": "", "p/b.py": PY}, "b.f"),
    ({"a.py": "try:\n  from fast import f\nexcept E:\n  from b import f", "b.py": PY}, "f"),
    ({"a.py": "from b import *\nfrom c import *", "b.py": PY, "c.py": PY}, "f"),
    ({"a.py": "from b import *\nfrom library import f", "b.py": PY}, "f"),
    ({"a.py": "from b import f", "b.py": PY, "src/b.py": PY}, "f"),
    ({"a.py": "from b import f", "b.py": "from a import f"}, "f"),
    ({"a.py": "from ...b import f", "b.py": PY}, "f"),
    ({"a.ts": "import {f} from 'b'", "b.ts": JS, "tsconfig.json": "{ broken"}, "f"),
    ({"a.ts": "import {f} from '../b'", "../b.ts": JS}, "f"),
    ({"a.ts": "import {f} from '/b'", "/b.ts": JS, "tsconfig.json": TSCONFIG}, "f"),
    ({"a.go": "package b", "c_linux.go": GO, "c_windows.go": GO}, "F"),
    ({"a.go": 'package a\nimport "m.io/xy/b"', "go.mod": "module m.io/x\n", "b/c.go": GO}, "b.F"),
    ({"src/a.rs": "use std::b::f;", "src/lib.rs": "", "src/b.rs": RS}, "f"),
    ({"src/a.rs": "use b::f;", "src/lib.rs": "", "src/b.rs": RS}, "f"),
    ({"p/A.java": "import library.B;", "p/B.java": "class B {}"}, "B"),
    ({"a.yaml": "", "b.yaml": "f: 1"}, "f"),
]


class Files(dict):
    def exists(self, path):
        return path in self

    def text(self, path):
        return self.get(path, "")

    def imports(self, path):
        return read(path, self[path]).imports()

    def defines(self, path, name):
        return bool(read(path, self[path]).symbol(name))

    def files_in(self, folder):
        return [path for path in self if dirname(path) == folder]


@pytest.mark.parametrize(("files", "name", "expected"), FOUND)
def test_a_name_is_followed_to_its_definition(files, name, expected):
    assert str(resolve(Files(files), next(iter(files)), name)) == expected


@pytest.mark.parametrize(("files", "name"), IN_DOUBT)
def test_a_name_in_doubt_is_not_followed(files, name):
    assert resolve(Files(files), next(iter(files)), name) is None
