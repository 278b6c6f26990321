// What IREE leaves around a dispatch: its target, its bindings and the executable that holds it.

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def HAL_Dialect : Dialect {
  let name = "hal";
  let summary = "The part of IREE's hardware abstraction layer that AIE programs carry";
  let cppNamespace = "::tilegauge::hal";
  let extraClassDeclaration = [{
    // Attributes and types that are not declared here are kept as text.
    ::mlir::Attribute parseAttribute(::mlir::DialectAsmParser& parser, ::mlir::Type type) const override;
    void printAttribute(::mlir::Attribute attribute, ::mlir::DialectAsmPrinter& printer) const override;
    ::mlir::Type parseType(::mlir::DialectAsmParser& parser) const override;
  }];
}

def HAL_ExecutableTargetAttr : AttrDef<HAL_Dialect, "ExecutableTarget"> {
  let summary = "A back end and its settings, among them `target_device`";
  let mnemonic = "executable.target";
  let parameters = (ins "::mlir::StringAttr":$backend, "::mlir::StringAttr":$format,
                        OptionalParameter<"::mlir::DictionaryAttr">:$configuration);
  let assemblyFormat = "`<` $backend `,` $format (`,` $configuration^)? `>`";
  let extraClassDeclaration = [{
    /// Empty if it names none.
    ::llvm::StringRef getDevice() const;
  }];
}

class HAL_Op<string mnemonic, list<Trait> traits = []> : Op<HAL_Dialect, mnemonic, traits>;

def HAL_InterfaceBindingSubspanOp : HAL_Op<"interface.binding.subspan", [Pure, AttrSizedOperandSegments]> {
  let summary = "The host buffer with the number `binding`, from `byte_offset` on";
  let arguments = (ins AnyAttr:$layout, IndexAttr:$binding, Optional<Index>:$byte_offset,
                       Variadic<Index>:$dynamic_dims, OptionalAttr<IndexAttr>:$alignment,
                       OptionalAttr<StrAttr>:$descriptor_flags);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    `layout` `(` custom<Layout>($layout) `)` `binding` `(` $binding `)` (`alignment` `(` $alignment^ `)`)?
    (`offset` `(` $byte_offset^ `)`)? (`flags` `(` custom<Flags>($descriptor_flags)^ `)`)? attr-dict
    `:` type($result) (`{` $dynamic_dims^ `}`)?
  }];
  // In a layout of `bindings` storage buffers.
  let builders = [OpBuilder<(ins "::mlir::Type":$type, "int64_t":$binding, "int64_t":$bindings)>];
}

def HAL_InterfaceConstantLoadOp : HAL_Op<"interface.constant.load", [Pure]> {
  let summary = "The scalar argument with the number `ordinal`";
  let arguments = (ins AnyAttr:$layout, IndexAttr:$ordinal, OptionalAttr<IndexAttr>:$alignment,
                       OptionalAttr<ArrayAttr>:$values);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    `layout` `(` custom<Layout>($layout) `)` `ordinal` `(` $ordinal `)` (`alignment` `(` $alignment^ `)`)?
    (`values` `(` $values^ `)`)? attr-dict `:` type($result)
  }];
}

class HAL_Wrapper<string mnemonic>
    : HAL_Op<mnemonic, [IsolatedFromAbove, NoTerminator, SingleBlock, Symbol, SymbolTable]> {
  let regions = (region SizedRegion<1>:$region);
}

def HAL_ExecutableOp : HAL_Wrapper<"executable"> {
  let summary = "One dispatch, in a variant for each target";
  let arguments = (ins OptionalAttr<StrAttr>:$sym_visibility, SymbolNameAttr:$sym_name);
  let assemblyFormat = "`` custom<Visibility>($sym_visibility) $sym_name attr-dict-with-keyword $region";
}

def HAL_ExecutableVariantOp : HAL_Wrapper<"executable.variant"> {
  let summary = "The module for one target";
  let arguments = (ins OptionalAttr<StrAttr>:$sym_visibility, SymbolNameAttr:$sym_name,
                       HAL_ExecutableTargetAttr:$target);
  let assemblyFormat = [{
    `` custom<Visibility>($sym_visibility) $sym_name `target` `(` $target `)` attr-dict-with-keyword $region
  }];
}

def HAL_ExecutableExportOp : HAL_Op<"executable.export", [IsolatedFromAbove, Symbol]> {
  let summary = "Names an entry. The region counts its workgroups";
  let arguments = (ins OptionalAttr<StrAttr>:$sym_visibility, SymbolNameAttr:$sym_name,
                       OptionalAttr<IndexAttr>:$ordinal, AnyAttr:$layout);
  let regions = (region AnyRegion:$workgroup_count);
  let assemblyFormat = [{
    `` custom<Visibility>($sym_visibility) $sym_name (`ordinal` `(` $ordinal^ `)`)?
    `layout` `(` custom<Layout>($layout) `)` `` custom<CountWithSignature>($workgroup_count)
    attr-dict-with-keyword `` custom<BareCount>(ref($workgroup_count))
  }];
}

def HAL_ReturnOp : HAL_Op<"return", [Terminator]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}
