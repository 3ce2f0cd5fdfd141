; C, and what C++ shares with it.

; Definitions
(function_definition declarator: (_) @name) @function
((declaration declarator: [(function_declarator) (pointer_declarator)] @name) @function @declared @flat
  (#match? @name "^[^(\\[]*\\w\\s*\\(\\s*[^*\\s]"))
(declaration declarator: (_) @name) @constant @flat
(type_definition declarator: (_) @name) @type @flat
[(struct_specifier name: (_) @name body: (_)) (union_specifier name: (_) @name body: (_))] @class
((enum_specifier name: (_) @name body: (_)) @type @flat (#not-match? @type "^enum\\s+(class|struct)\\b"))
(enumerator name: (_) @name !value) @constant @counted
[(enumerator name: (_) @name) (preproc_def name: (_) @name)] @constant
(preproc_function_def name: (_) @name) @function
[(pointer_declarator declarator: (_) @inner) (function_declarator declarator: (_) @inner)]
[(array_declarator declarator: (_) @inner) (init_declarator declarator: (_) @inner)]
[(parenthesized_declarator (_) @inner .) (attributed_declarator . (_) @inner)]

; Names
(identifier) @identifier
(call_expression function: (_) @callee)
(field_expression argument: (_) @receiver field: (_) @member)
[(parameter_declaration declarator: (_) @local) (declaration declarator: (_) @local)]
(preproc_params) @ignore

; Imports
(preproc_include path: (string_literal) @module @everything)

; Tokens
(comment) @layout
(parenthesized_expression) @bare
[(translation_unit (preproc_include) @unordered) (preproc_ifdef (preproc_include) @unordered)]
[(string_literal) (concatenated_string)] @joined
(char_literal) @verbatim
(preproc_arg) @macro_body
["#define" "#include" "#if" "#ifdef" "#ifndef" "#else" "#elif" "#endif" (preproc_directive)] @directive
(number_literal) @number
