; Definitions
[(class_declaration name: (_) @name) (record_declaration name: (_) @name) (enum_declaration name: (_) @name)] @class
[(interface_declaration name: (_) @name) (annotation_type_declaration name: (_) @name)] @type
[(method_declaration name: (_) @name) (annotation_type_element_declaration name: (_) @name)] @method
[(constructor_declaration name: (_) @name) (compact_constructor_declaration name: (_) @name)] @constructor
[(field_declaration declarator: (_ name: (_) @name)) (constant_declaration declarator: (_ name: (_) @name))] @constant
(enum_constant name: (_) @name) @constant
[(generic_type . (_) @inner) (scoped_type_identifier (type_identifier) @inner .)]
[(lambda_expression) (static_initializer)] @closure

; Names
(identifier) @identifier
(method_invocation !object name: (_) @callee)
(method_invocation object: (_) @receiver name: (_) @member @callee)
(object_creation_expression type: (_) @callee)
[(field_access object: (_) @receiver field: (_) @member) (method_reference . (_) @receiver "::" (identifier) @member .)]
[(import_declaration) (package_declaration)] @ignore
(element_value_pair key: (_) @ignore)
[(formal_parameter name: (_) @local) (variable_declarator name: (_) @local) (enhanced_for_statement name: (_) @local)]
[(catch_formal_parameter name: (_) @local) (resource name: (_) @local) (instanceof_expression name: (_) @local)]
[(lambda_expression parameters: (identifier) @local) (inferred_parameters (identifier) @local)]

; Imports
(import_declaration) @paths

; Tokens
[(line_comment) (block_comment)] @layout
(parenthesized_expression) @bare
(lambda_expression parameters: (inferred_parameters) @bare)
(program (import_declaration) @unordered)
(modifiers ["public" "protected" "private" "abstract" "static" "final" "synchronized" "volatile" "transient"] @unordered)
(string_literal) @text_block
[(decimal_integer_literal) (hex_integer_literal) (decimal_floating_point_literal)] @number
