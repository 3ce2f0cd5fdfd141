; What JavaScript and TypeScript share.

; Definitions
[(function_declaration name: (_) @name) (generator_function_declaration name: (_) @name)] @function
(class_declaration name: (_) @name) @class
((method_definition name: (_) @name) @method (#not-match? @name "^\\[[\\w.]*[^\\w.\\]]"))
((method_definition name: (_) @name) @constructor (#match? @name "^constructor$"))
(variable_declarator name: (identifier) @name
  value: [(arrow_function) (function_expression) (generator_function)]) @function
(variable_declarator name: (identifier) @name value: (class)) @class
(variable_declarator name: (identifier) @name !value) @constant
((variable_declarator name: (identifier) @name value: (_) @_value) @constant (#not-match? @_value "^require\\("))
((variable_declarator
  name: [(object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)])
         (array_pattern (identifier) @name)]
  value: (_) @_value) @constant @flat (#not-match? @_value "^require\\("))
(pair key: [(property_identifier) (string)] @name value: [(arrow_function) (function_expression)]) @method
((assignment_expression left: (member_expression object: (_) @_object property: (_) @name)
  right: [(arrow_function) (function_expression) (generator_function)]) @function
  (#match? @_object "^(module\\.exports|exports|module)$"))
((assignment_expression left: (member_expression object: (_) @_object property: (_) @name)
  right: [(number) (string) (object) (array) (regex) (new_expression) (call_expression)]) @constant
  (#match? @_object "^(module\\.)?exports$"))
((assignment_expression
  left: (member_expression object: (member_expression object: (identifier) @owner property: (_) @_via) property: (_) @name)
  right: [(arrow_function) (function_expression) (generator_function)]) @function (#match? @_via "^prototype$"))
((assignment_expression left: (member_expression object: (identifier) @owner property: (_) @name)
  right: [(arrow_function) (function_expression)]) @function @declared (#not-match? @owner "^(exports|module)$"))
(export_statement "default" @name value: [(arrow_function) (function_expression) (generator_function)]) @function
(export_statement "default" @name value: (class)) @class
(assignment_expression right: (class name: (_) @name)) @class
[(arrow_function) (function_expression) (generator_function) (for_statement) (class_static_block)] @closure
[(export_statement) (lexical_declaration) (variable_declaration)] @wrapper
(decorator) @prefix

; Names
[(identifier) (shorthand_property_identifier)] @identifier
[(call_expression function: (_) @callee) (new_expression constructor: (_) @callee)]
(decorator [(identifier) (member_expression)] @callee)
(member_expression object: (_) @receiver property: (_) @member)
(import_statement) @ignore
[(variable_declarator name: (identifier) @local) (arrow_function parameter: (identifier) @local)]
[(catch_clause parameter: (identifier) @local) (for_in_statement left: (identifier) @local)]
[(array_pattern (identifier) @local) (rest_pattern (identifier) @local) (pair_pattern value: (identifier) @local)]
[(shorthand_property_identifier_pattern) @local (assignment_pattern left: (identifier) @local)]
(function_expression name: (identifier) @local)

; Imports
(import_statement (import_clause [(identifier) @default @alias (namespace_import (identifier) @alias)]) source: (_) @module)
(import_statement (import_clause (named_imports (import_specifier name: (_) @imported alias: (_)? @alias)))
  source: (_) @module)
(export_statement (export_clause (export_specifier name: (_) @imported alias: (_)? @alias)) source: (_) @module)
(export_statement (namespace_export (identifier) @alias) source: (_) @module)
(export_statement "*" @everything source: (_) @module)
(export_statement (export_clause (export_specifier name: (_) @exported alias: (_) @alias)) !source)
(export_statement "default" value: (identifier) @exported)
(export_statement "default" declaration: (_ name: (_) @exported))
((assignment_expression left: (member_expression) @_left right: (identifier) @exported)
  (#match? @_left "^module\\.exports$"))
((variable_declarator
  name: [(identifier) @alias
         (object_pattern [(shorthand_property_identifier_pattern) @imported
                          (pair_pattern key: (_) @imported value: (identifier) @alias)])]
  value: (call_expression function: (identifier) @_call arguments: (arguments . (string) @module .)))
  (#match? @_call "^require$"))

; Tokens
[(comment) (empty_statement) ";"] @layout
(for_statement [";" @meaningful (empty_statement ";" @meaningful) @meaningful])
(program) @block
(member_expression object: (parenthesized_expression (member_expression optional_chain: (_))) @meaningful)
(arrow_function body: (parenthesized_expression (object)) @meaningful)
(parenthesized_expression) @bare
(arrow_function parameters: (formal_parameters) @bare)
(new_expression arguments: ((arguments) @layout (#match? @layout "^\\(\\s*\\)$")))
(binary_expression operator: ["&&" "||" "??"]) @chain
[(pair key: (string) @property) (pair_pattern key: (string) @property) (method_definition name: (string) @property)]
(string) @string
(template_string) @template
(regex_flags) @letters
(number) @float
