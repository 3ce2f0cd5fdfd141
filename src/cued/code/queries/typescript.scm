; Definitions
(function_signature name: (_) @name) @function
(abstract_class_declaration name: (_) @name) @class
[(interface_declaration name: (_) @name) (type_alias_declaration name: (_) @name) (enum_declaration name: (_) @name)] @type
[(method_signature name: (_) @name) (abstract_method_signature name: (_) @name)] @method
((method_signature name: (_) @name) @constructor (#match? @name "^constructor$"))
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @method
[(public_field_definition name: (_) @name) (enum_assignment name: (_) @name)] @constant
(enum_body name: (_) @name @constant @counted)
(internal_module name: (_) @name) @namespace
(ambient_declaration) @wrapper

; Names
[(type_annotation) (type_arguments) (type_parameters) (implements_clause)] @ignore
[(required_parameter pattern: (identifier) @local) (optional_parameter pattern: (identifier) @local)]
[(non_null_expression . (_) @inner) (instantiation_expression . (_) @inner)]

; Imports
(import_require_clause (identifier) @alias source: (_) @module)

; Tokens
(parenthesized_type) @bare
[(object_type "," @layout) (interface_body "," @layout)]
[(union_type) (intersection_type)] @chain
[(property_signature name: (string) @property) (method_signature name: (string) @property)]
[(public_field_definition name: (string) @property) (enum_assignment name: (string) @property)]
(enum_body name: (string) @property)
(template_literal_type) @template
