#include "models/gpu/spec/ptxas/recipe.h"

#include <cctype>

namespace tilegauge::gpu::ptxas {
namespace {

using ptx::Operation;
using ptx::Type;

bool isHalf(Type type) {
  return ptx::isFloat(type) && type != Type::F32 && type != Type::F64 && type != Type::TF32;
}

std::string_view ofConversion(const Spec& spec, const ptx::Instruction& instruction) {
  const Type from = instruction.arithmetic.sources[0];
  const Type to = instruction.arithmetic.type;
  const ptx::Statement& statement = *instruction.statement;
  if (!ptx::isFloat(from) && !ptx::isFloat(to)) return "L";
  if (from == Type::F32 && to == Type::F32) {
    const bool rounds =
        statement.has("rni") || statement.has("rzi") || statement.has("rmi") || statement.has("rpi");
    return rounds ? "S" : "F";
  }
  if (isHalf(from) && to == Type::F32) return from == Type::BF16 ? "E" : "H";
  if (from == Type::F32 && ptx::isFloat(to) && to != Type::F64)
    return spec.computeCapability >= 80 ? "L" : "S";
  const bool fromWord = from == Type::S32 || from == Type::U32;
  return fromWord && to == Type::F32 && spec.computeCapability >= 86 ? "L" : "S";
}

std::string_view ofDivision(const ptx::Instruction& instruction) {
  const Type type = instruction.arithmetic.type;
  const ptx::Statement& statement = *instruction.statement;
  const bool isReciprocal = instruction.sources.size() == 1;
  if (type == Type::F64) return isReciprocal ? "ceSDDDDDlTB" : "celSDDDDDDDDFLTB";
  if (ptx::isFloat(type)) {
    if (statement.has("approx") || statement.has("full")) return statement.has("ftz") ? "SF" : "LFfSF";
    return isReciprocal ? "cELLTSFFFB" : "cSsFFFFFTB";
  }
  const bool byImmediate = !instruction.sources[1].isRegister();
  if (ptx::bitsOf(type) == 64) {
    return byImmediate ? "MmMmMLELlL" : "TSSESMmMmEMmMLEMmMmLEMmMmEMmMLEMmMmLEMmMmELlElLlElLlElLlLlTB";
  }
  if (byImmediate) return "MLE";
  return ptx::isSigned(type) ? "LSSESEMMlMEMLeELllEL" : "SSESEMMMEMLeELlE";
}

std::string_view ofApproximation(const ptx::Instruction& instruction) {
  const ptx::Statement& statement = *instruction.statement;
  const Type type = instruction.arithmetic.type;
  if (statement.opcode == "sin" || statement.opcode == "cos") return "FS";
  if (statement.opcode == "div") return ofDivision(instruction);
  if (type == Type::F64) return statement.has("ftz") ? "S" : "clSDDDDTB";
  if (isHalf(type)) return ptx::bitsOf(type) == 32 ? "sSL" : "S";
  // The unit flushes subnormals, so without `.ftz` they are scaled before and after.
  return statement.has("ftz") || statement.opcode == "tanh" ? "S" : "LFSF";
}

std::string_view ofFloat(const ptx::Arithmetic& arithmetic) {
  if (arithmetic.type == Type::F64) return "D";
  if (isHalf(arithmetic.type)) return "H";
  return arithmetic.operation == Operation::Compare ? "L" : "F";
}

std::string_view ofIntegerAdd(const Node& node, bool isWide) {
  const ptx::Instruction* absorbed = node.absorbed;
  if (absorbed == nullptr) return isWide ? "LE" : "E";
  if (absorbed->arithmetic.operation == Operation::Multiply) {
    return ptx::bitsOf(absorbed->arithmetic.sources[0]) == 64 ? "mMME" : "M";
  }
  if (isWide) return "LL";
  return absorbed->arithmetic.operation == Operation::Logic ? "E" : "L";
}

}  // namespace

std::string_view recipeOf(const Spec& spec, const Node& node) {
  const ptx::Instruction& instruction = *node.instruction;
  const ptx::Arithmetic& arithmetic = instruction.arithmetic;
  const ptx::Statement& statement = *instruction.statement;
  const bool isFloat = ptx::isFloat(arithmetic.type);
  const bool isWide = !arithmetic.sources.empty() && ptx::bitsOf(arithmetic.sources[0]) == 64;
  switch (arithmetic.operation) {
    case Operation::Move: return ptx::bitsOf(arithmetic.type) == 64 ? "eE" : "E";
    case Operation::Logic:
      if (node.absorbed != nullptr && ptx::bitsOf(node.absorbed->arithmetic.sources[0]) == 64) return "LL";
      if (isWide) return "lL";
      return statement.opcode == "shl" && !instruction.sources[1].isRegister() ? "E" : "L";
    case Operation::Select: return isWide ? "lL" : "L";
    case Operation::Add: return isFloat ? ofFloat(arithmetic) : ofIntegerAdd(node, isWide);
    case Operation::Multiply:
      if (isFloat) return ofFloat(arithmetic);
      if (!isWide) return "M";
      return statement.has("hi") ? "MmMmMLE" : "mMME";
    case Operation::Compare:
      if (isFloat) return ofFloat(arithmetic);
      if (!isWide) return "L";
      return statement.opcode == "setp" ? "LL" : "LLlL";
    case Operation::BitCount: return isWide ? "sSE" : "S";
    case Operation::Convert: return ofConversion(spec, instruction);
    case Operation::Approximate: return ofApproximation(instruction);
    case Operation::Divide: return ofDivision(instruction);
    case Operation::SquareRoot: return arithmetic.type == Type::F64 ? "ceelSDDdDDdeeDDTB" : "csELTFfFFB";
  }
  return "L";
}

Unit unitOf(char letter) {
  switch (std::toupper(letter)) {
    case 'F': return Unit::Fp32;
    case 'D': return Unit::Fp64;
    case 'H': return Unit::Fp16;
    case 'E': return Unit::Either;
    case 'M': return Unit::Multiply;
    case 'S': return Unit::Special;
    case 'T': return Unit::Skip;
    case 'B': return Unit::Branch;
    case 'C': return Unit::Control;
    default: return Unit::Logic;
  }
}

}  // namespace tilegauge::gpu::ptxas
