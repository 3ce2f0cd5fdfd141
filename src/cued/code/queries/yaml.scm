[(block_mapping_pair key: (flow_node) @name) (flow_pair key: (flow_node) @name)] @key
(alias (alias_name) @link)
[(block_node (anchor (anchor_name) @label)) (flow_node (anchor (anchor_name) @label))] @target

[(comment) "---" "..."] @layout
[(document) (block_mapping) (block_sequence)] @block
[(string_scalar) (single_quote_scalar) (double_quote_scalar)] @yaml_scalar
(block_scalar) @yaml_block
