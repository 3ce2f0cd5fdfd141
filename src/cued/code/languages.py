"""The languages that cued reads. Light enough to import on every hook."""

import os

from cued.workspace.tuples import NamedTuple


class Language(NamedTuple):
    name: str
    extensions: str  # in lower case, separated by spaces; a whole file name counts too
    package: str  # of the grammar
    queries: str  # files in queries/, separated by spaces
    modules: str = ""  # how its imports find files: a key of modules.SYSTEMS
    entry: str = "language"  # the package's function that gives the grammar
    is_code: bool = True  # rather than data or prose
    is_indented: bool = False  # whether indentation ends its definitions
    rewrites: tuple[tuple[bytes, bytes], ...] = ()  # substitutions to make before parsing; they keep line numbers
    repairs: tuple[tuple[bytes, bytes], ...] = ()  # the same, for valid code that the grammar fails on
    function_head: str = ""  # where NAME is only ever followed by `(`, the pattern that a file must hold to define it
    has_macros: bool = False  # which no grammar can read, so code with errors is compared word by word
    heads: str = ""  # how a line starts a definition, for files with errors; see scanning.py
    revision: str = ""  # change it with anything that alters digests in this language alone


# The grammar makes no section of an underlined heading.
_UNDERLINED = rb"(?:\A|(?<=\n\n))(?![-*+>#<|\s]|```|~~~|\d+[.)] )(.+)\n%s+ *(?=\n)"
_HEADINGS = ((_UNDERLINED % b"=", rb"# \1\n"), (_UNDERLINED % b"-", rb"## \1\n"))
# Without semicolons, the grammars miss the end of a bare field and the start of a generic call signature.
_SEMICOLONS = (
    (rb"(?m)^([ \t]+#\w+)$", rb"\1;"),
    (rb"(?<=[\w>\])}])((?:\s*+(?://.*|/\*[\s\S]*?\*/))*+\s*?\n[ \t]+<(?:\n|[A-Z].*>\())", rb";\1"),
)
_HEADER_COMMENTS = ((rb"(?m)([:-] +[|>][-+\d]*) +#.*", rb"\1"),)  # as in `run: | # why`
# The grammar lacks `macro name(…) {…}`, but reads its head and its body as two macro calls.
_MACRO_ITEMS = ((rb"(?m)^([ \t]*)((?:pub\S* )?macro \w+(?:\(.*\))?) \{$", rb"\1head! {\2} body! {"),)
# Any file of a package may define a name, and most of them call `len` or `append`.
_GO_HEAD = r"func\s*(?:\([^()]*\)\s*)?NAME\("
_MODIFIERS = r"\s*(?:(?:@[\w.:]+|[a-z]+)(?:\([^()]*\))?\s+)*?"
_KOTLIN_HEADS = _MODIFIERS + (
    r"(?:fun\s+(?!interface\b)(?:<.*?>\s*)?(?:[^=(]*\.)?(?P<function>\w+|`.+?`)\s*\("
    r"|(?<!companion )(?:class|interface|object)\s+(?P<class>\w+)|typealias\s+(?P<type>\w+)"
    r"|(?:constructor\s*\(|init\s*\{)(?P<constructor>)|va[lr]\s+(?:<.*?>\s*)?(?:[^=:]*\.)?(?P<constant>\w+)(?!.*,$))"
)
_SWIFT_HEADS = _MODIFIERS + (
    r"(?:func\s+(?P<function>[^\s(<]+)|(?:class|struct|enum|actor|protocol)\s+(?!func\b|var\b)(?P<class>\w+)"
    r"|extension\s+(?P<scope>[\w.]+)|typealias\s+(?P<type>\w+)|(?P<constructor>init)[?!]?\s*[(<]"
    r"|(?:let|var)\s+(?P<constant>\w+))"
)
_SCRIPT, _TYPED = "ecmascript javascript jsx", "ecmascript typescript"

LANGUAGES = (
    Language("python", ".py .pyi .pyw", "tree_sitter_python", "python", "python", is_indented=True),
    Language("javascript", ".js .jsx .mjs .cjs", "tree_sitter_javascript", _SCRIPT, "javascript", repairs=_SEMICOLONS),
    Language(
        "typescript",
        ".ts .mts .cts",
        "tree_sitter_typescript",
        _TYPED,
        "javascript",
        "language_typescript",
        repairs=_SEMICOLONS,
    ),
    Language(
        "tsx", ".tsx", "tree_sitter_typescript", f"{_TYPED} jsx", "javascript", "language_tsx", repairs=_SEMICOLONS
    ),
    Language("go", ".go", "tree_sitter_go", "go", "go", function_head=_GO_HEAD),
    Language("rust", ".rs", "tree_sitter_rust", "rust", "rust", repairs=_MACRO_ITEMS),
    Language("java", ".java", "tree_sitter_java", "java", "packages"),
    Language("c", ".c", "tree_sitter_c", "c", "includes", has_macros=True, revision="b"),
    Language(
        "cpp", ".h .cc .cpp .cxx .hh .hpp .hxx", "tree_sitter_cpp", "c cpp", "includes", has_macros=True, revision="b"
    ),
    Language("csharp", ".cs", "tree_sitter_c_sharp", "csharp", "packages"),
    Language("ruby", ".rb .rake .gemspec gemfile rakefile", "tree_sitter_ruby", "ruby", "includes"),
    Language("php", ".php", "tree_sitter_php", "php", "php", "language_php"),
    Language("kotlin", ".kt .kts", "tree_sitter_kotlin", "kotlin", "packages", heads=_KOTLIN_HEADS, revision="b"),
    Language("swift", ".swift", "tree_sitter_swift", "swift", "packages", heads=_SWIFT_HEADS),
    Language("bash", ".sh .bash .bashrc", "tree_sitter_bash", "bash", "includes"),
    Language("yaml", ".yaml .yml", "tree_sitter_yaml", "yaml", is_code=False, repairs=_HEADER_COMMENTS),
    Language("toml", ".toml pipfile", "tree_sitter_toml", "toml", is_code=False),
    Language("json", ".json .jsonc", "tree_sitter_json", "json", is_code=False),
    Language("markdown", ".md .markdown", "tree_sitter_markdown", "markdown", is_code=False, rewrites=_HEADINGS),
)
_BY_EXTENSION = {extension: language for language in LANGUAGES for extension in language.extensions.split()}


def language_of(path: str) -> Language | None:
    stem, extension = os.path.splitext(os.path.basename(path).lower())
    return _BY_EXTENSION.get(extension or stem)
