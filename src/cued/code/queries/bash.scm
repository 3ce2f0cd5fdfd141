; Definitions
(function_definition name: (_) @name) @function
(variable_assignment name: (variable_name) @name) @constant @flat
(command) @closure
(declaration_command) @wrapper

; Names
(variable_name) @identifier
(command_name (word) @callee)
(declaration_command ["local" "declare"] [(variable_name) @local (variable_assignment name: (variable_name) @local)])
(for_statement variable: (_) @local)

; Imports
((command name: (_) @_call argument: [(word) (raw_string)] @module @everything) (#match? @_call "^(source|\\.)$"))

; Tokens
((comment) @meaningful (#match? @meaningful "^#!/"))
[(comment) ";"] @layout
(c_style_for_statement ";" @meaningful)
[(program) (command) (declaration_command) (unset_command)] @block
(function_definition ["function" "(" ")"] @layout)
(command_substitution ["`" "$(" ")"] @layout) @block
(case_item ["(" ";;"] @layout) @block
(string (command_substitution)) @template
[(string) (raw_string)] @quoted
[(expansion) (heredoc_body) (translated_string)] @verbatim
