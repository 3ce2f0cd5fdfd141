; Definitions
[(class_declaration name: (_) @name) (struct_declaration name: (_) @name) (record_declaration name: (_) @name)] @class
[(interface_declaration name: (_) @name) (enum_declaration name: (_) @name) (delegate_declaration name: (_) @name)] @type
[(method_declaration name: (_) @name) (property_declaration name: (_) @name) (event_declaration name: (_) @name)] @method
[(indexer_declaration "this" @name) (operator_declaration "operator" @name) (destructor_declaration "~" @name)] @method
(conversion_operator_declaration "operator" @name) @method
(constructor_declaration name: (_) @name) @constructor
(local_function_statement name: (_) @name) @function
[(field_declaration (variable_declaration (variable_declarator name: (_) @name)))
 (event_field_declaration (variable_declaration (variable_declarator name: (_) @name)))] @constant
(enum_member_declaration name: (_) @name !value) @constant @counted
(enum_member_declaration name: (_) @name) @constant
(generic_name . (_) @inner)
[(lambda_expression) (anonymous_method_expression)] @closure

; Names
(identifier) @identifier
[(invocation_expression function: (_) @callee) (object_creation_expression type: (_) @callee)]
[(member_access_expression expression: (_) @receiver name: (_) @member) (member_binding_expression name: (_) @member)]
(member_access_expression expression: ["this" "base"] @receiver name: (_) @member)
(qualified_name qualifier: (_) @receiver name: (_) @member)
[(using_directive) (type_argument_list) (type_parameter_list)] @ignore
[(parameter type: (_) @ignore) (variable_declaration type: (_) @ignore) (method_declaration returns: (_) @ignore)]
[(property_declaration type: (_) @ignore) (argument name: (_) @ignore) (namespace_declaration name: (_) @ignore)]
[(parameter name: (_) @local) (variable_declarator name: (_) @local) (foreach_statement left: (identifier) @local)]
[(declaration_expression name: (_) @local) (declaration_pattern name: (_) @local) (catch_declaration name: (_) @local)]
(implicit_parameter) @local

; Tokens
[(comment) (documentation_comment) (preproc_region) (preproc_endregion) "#"] @layout
(parenthesized_expression) @bare
(lambda_expression parameters: (parameter_list) @bare)
[(modifier) (using_directive)] @unordered
[(string_literal) (verbatim_string_literal) (character_literal)] @verbatim
(interpolated_string_expression) @template
(interpolation_format_clause) @verbatim
(raw_string_literal) @text_block
[(integer_literal) (real_literal)] @number
