; Definitions
(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @method
(method_elem name: (_) @name) @method @declared
[(type_spec name: (_) @name) (type_alias name: (_) @name)] @type
(const_spec name: (identifier) @name !value) @constant @counted
((const_spec name: (identifier) @name value: (_) @_value) @constant @counted (#match? @_value "\\biota\\b"))
[(const_spec name: (identifier) @name) (var_spec name: (identifier) @name)] @constant @flat
[(pointer_type (_) @inner) (generic_type type: (_) @inner) (parenthesized_type (_) @inner)]
(func_literal) @closure
[(const_declaration) (var_declaration) (var_spec_list) (type_declaration)] @wrapper
((comment) @prefix (#match? @prefix "^//(go:|export )"))

; Names
(identifier) @identifier
(call_expression function: (_) @callee)
(composite_literal type: [(type_identifier) (qualified_type) (generic_type)] @callee)
(type_conversion_expression type: (generic_type) @callee)
(selector_expression operand: (_) @receiver field: (_) @member)
(composite_literal type: (qualified_type package: (_) @receiver name: (_) @member @callee))
(method_declaration receiver: (parameter_list (parameter_declaration name: (_) @self)))
[(parameter_declaration name: (_) @local) (variadic_parameter_declaration name: (_) @local)]
[(var_spec name: (identifier) @local) (const_spec name: (identifier) @local)]
[(short_var_declaration left: (_ (identifier) @local)) (range_clause left: (_ (identifier) @local))]
[(type_switch_statement alias: (_ (identifier) @local)) (receive_statement left: (_ (identifier) @local))]
(composite_literal type: [(type_identifier) (qualified_type) (generic_type)]
  body: (literal_value (keyed_element key: (_) @ignore)))

; Imports
(import_spec !name path: (_) @package)
(import_spec name: [(package_identifier) @alias (dot) @everything] path: (_) @module)

; Tokens
((comment) @meaningful (#match? @meaningful "^//(go:|export )"))
[(comment) (empty_statement) ";"] @layout
(for_clause ";" @meaningful)
(statement_list) @block
[(parenthesized_expression) (parenthesized_type)] @bare
[(function_declaration result: (parameter_list) @bare) (method_declaration result: (parameter_list) @bare)]
[(func_literal result: (parameter_list) @bare) (function_type result: (parameter_list) @bare)]
(method_elem result: (parameter_list) @bare)
(import_spec_list (import_spec) @unordered)
[(interpreted_string_literal) (raw_string_literal)] @verbatim
[(int_literal) (float_literal) (imaginary_literal)] @number
