; Definitions
[(class_declaration name: (_) @name) (object_declaration name: (_) @name)] @class
(type_alias type: (_) @name) @type
(function_declaration name: (_) @name) @function
[(primary_constructor) (secondary_constructor) (anonymous_initializer)] @constructor
[(property_declaration (variable_declaration . (identifier) @name)) (enum_entry (identifier) @name)] @constant
[(lambda_literal) (anonymous_function) (getter) (setter)] @closure
; The grammar reads some annotations as an expression before the declaration.
(annotated_expression) @prefix

; Names
(identifier) @identifier
(call_expression . (_) @callee)
(navigation_expression . (_) @receiver ["." "?." "::"] (identifier) @member .)
[(import) (package_header) (user_type)] @ignore
(value_argument . (identifier) @ignore "=")
[(parameter . (identifier) @local) (variable_declaration . (identifier) @local) (class_parameter (identifier) @local)]
(catch_block (identifier) @local)

; Imports
(import) @paths

; Tokens
[(line_comment) (block_comment) ";"] @layout
(source_file) @block
(parenthesized_expression) @bare
(import) @unordered
[(string_literal) (multiline_string_literal) (character_literal)] @verbatim
[(number_literal) (float_literal)] @number
; A sign at the start of a line begins a new statement, which the grammar overlooks.
((binary_expression ["+" "-"] @verbatim) @_sum (#match? @_sum "\\n\\s*[-+]"))
