#pragma once

#include "compiler-bridge/dialects/aie/dialect.h"

// The `custom<...>` directives that ops of several files share.
namespace tilegauge::compiler::aie_ir {

/// One of `names`, bare or quoted and in any case. The attribute is its position.
mlir::ParseResult parseEnumerator(mlir::OpAsmParser& parser, mlir::IntegerAttr& value,
                                  llvm::ArrayRef<llvm::StringRef> names);

mlir::ParseResult parseDirection(mlir::OpAsmParser& parser, mlir::IntegerAttr& direction);
void printDirection(mlir::OpAsmPrinter& printer, mlir::Operation* op, mlir::IntegerAttr direction);

mlir::ParseResult parseBundle(mlir::OpAsmParser& parser, mlir::IntegerAttr& bundle);
void printBundle(mlir::OpAsmPrinter& printer, mlir::Operation* op, mlir::IntegerAttr bundle);
llvm::StringRef nameOf(aie::Bundle bundle);

/// A literal with no type.
mlir::ParseResult parseInteger(mlir::OpAsmParser& parser, mlir::IntegerAttr& value);

/// A literal, or a value.
mlir::ParseResult parseScalar(mlir::OpAsmParser& parser,
                              llvm::SmallVectorImpl<mlir::OpAsmParser::UnresolvedOperand>& values,
                              mlir::IntegerAttr& literal);
void printScalar(mlir::OpAsmPrinter& printer, mlir::Operation* op, mlir::ValueRange values,
                 mlir::IntegerAttr literal);

/// A region, after its arguments if it has any.
mlir::ParseResult parseBody(mlir::OpAsmParser& parser, mlir::Region& body);
void printBody(mlir::OpAsmPrinter& printer, mlir::Operation* op, mlir::Region& body);

}  // namespace tilegauge::compiler::aie_ir
