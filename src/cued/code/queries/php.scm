; Definitions
[(class_declaration name: (_) @name) (trait_declaration name: (_) @name) (enum_declaration name: (_) @name)] @class
(interface_declaration name: (_) @name) @type
((method_declaration name: (_) @name) @constructor (#match? @name "^__construct$"))
(method_declaration name: (_) @name) @method
(function_definition name: (_) @name) @function
[(const_declaration (const_element . (name) @name)) (enum_case name: (_) @name)] @constant
(property_declaration (property_element name: (variable_name (name) @name))) @constant
((function_call_expression function: (name) @_call arguments: (arguments . (argument [(string) (encapsed_string)] @name)))
  @constant (#match? @_call "^define$"))
(qualified_name (name) @inner .)
[(anonymous_function) (arrow_function)] @closure

; Names
(name) @identifier
[(function_call_expression function: (_) @callee) (object_creation_expression [(name) (qualified_name)] @callee)]
[(member_call_expression object: (_) @receiver name: (name) @member @callee)
 (nullsafe_member_call_expression object: (_) @receiver name: (name) @member @callee)
 (scoped_call_expression scope: (_) @receiver name: (name) @member @callee)]
[(member_access_expression object: (_) @receiver name: (name) @member)
 (nullsafe_member_access_expression object: (_) @receiver name: (name) @member)
 (class_constant_access_expression . (_) @receiver "::" (name) @member .)]
[(variable_name) (named_type) (namespace_use_declaration) (namespace_name)] @ignore
(argument name: (_) @ignore)

; Imports
(namespace_use_declaration) @paths

; Tokens
(comment) @layout
(parenthesized_expression) @bare
(array_creation_expression ["array" "(" ")" "[" "]"] @layout) @block
(list_literal ["list" "(" ")" "[" "]"] @layout) @block
(unset_statement ";" @layout)
(object_creation_expression ((arguments) @layout (#match? @layout "^\\(\\s*\\)$")))
(namespace_use_declaration) @unordered
[(string) (encapsed_string)] @php_string
[(heredoc) (nowdoc)] @text_block
(shell_command_expression) @verbatim
[(boolean) (null)] @caseless
[(integer) (float)] @number
