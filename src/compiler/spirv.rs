//! Reads from a SPIR-V module's instructions what the reflection library, spirq, does not report.
//!
//! Most instructions define a result, and others refer to it by its ID. The operands of each opcode are listed in the
//! SPIR-V specification.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use spirq::prelude::DescriptorBinding;
use spirq::spirv::{Capability, Decoration, Op, StorageClass};

const HEADER_WORDS: usize = 5;

/// A compiled shader.
pub struct Module {
    pub words: Vec<u32>,
}

#[derive(PartialEq)]
struct Instruction<'a> {
    op: Op,
    /// All the instruction's words. The first holds its opcode and its length.
    words: &'a [u32],
}

impl Instruction<'_> {
    fn operands(&self) -> &[u32] {
        &self.words[1..]
    }
}

impl Module {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self { words: bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect() }
    }

    /// The module as a file holds it.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    /// Whether two builds of a shader differ in more than their debug information, which quotes how they were built.
    pub fn differs_from(&self, other: &Self) -> bool {
        let is_code = |instruction: &Instruction| {
            !matches!(instruction.op, Op::Source | Op::SourceContinued | Op::ModuleProcessed)
        };
        !self.instructions().filter(is_code).eq(other.instructions().filter(is_code))
    }

    /// The words for spirq to read. It insists on evaluating expressions over specialization constants, and knows few
    /// operators. None of those expressions shapes an interface here, so they are left out.
    pub fn without_specialization_arithmetic(&self) -> Vec<u32> {
        let mut words = self.words[..HEADER_WORDS].to_vec();
        for instruction in self.instructions() {
            if !matches!(instruction.op, Op::SpecConstantOp | Op::SpecConstantComposite) {
                words.extend(instruction.words);
            }
        }
        words
    }

    pub fn capabilities(&self) -> Result<Vec<Capability>> {
        let mut capabilities = Vec::new();
        for instruction in self.instructions().take_while(|instruction| instruction.op == Op::Capability) {
            let number = instruction.operands()[0];
            let capability = Capability::from_u32(number);
            capabilities.push(capability.with_context(|| format!("it needs the unknown SPIR-V capability {number}"))?);
        }
        Ok(capabilities)
    }

    /// The bindings that `main` can reach.
    pub fn used_bindings(&self) -> BTreeSet<DescriptorBinding> {
        let sets = self.decorations(Decoration::DescriptorSet);
        let indices = self.decorations(Decoration::Binding);
        let mut used = BTreeSet::new();
        for pointer in self.used_pointers() {
            if let Some(&set) = sets.get(&pointer)
                && let Some(&index) = indices.get(&pointer)
            {
                used.insert(DescriptorBinding::new(set, index));
            }
        }
        used
    }

    /// Whether `main` can reach the push constants.
    pub fn uses_push_constants(&self) -> bool {
        let used = self.used_pointers();
        self.instructions().any(|instruction| match (instruction.op, instruction.operands()) {
            (Op::Variable, [_pointer_type, result, storage, ..]) => {
                *storage == StorageClass::PushConstant as u32 && used.contains(result)
            }
            _ => false,
        })
    }

    /// The IDs of the variables that the code uses, among others. spirq's own list leaves out an image that is only
    /// used by atomics or handed to a function. All code counts, since glslang drops what `main` cannot reach.
    fn used_pointers(&self) -> BTreeSet<u32> {
        let mut used = BTreeSet::new();
        for instruction in self.instructions() {
            match (instruction.op, instruction.operands()) {
                (
                    Op::Load | Op::AccessChain | Op::ImageTexelPointer | Op::ArrayLength,
                    [_result_type, _result, pointer, ..],
                ) => used.extend([pointer]),
                (Op::FunctionCall, [_result_type, _result, _function, arguments @ ..]) => used.extend(arguments),
                _ => {}
            }
        }
        used
    }

    /// An upper bound on the shader's `shared` memory, which takes every vector to be padded to 16 bytes.
    pub fn shared_bytes(&self) -> Result<u32> {
        // Both maps go by the ID of a result. A pointer type is given the size of what it points to.
        let mut type_bytes: BTreeMap<u32, u32> = BTreeMap::new();
        let mut constants: BTreeMap<u32, u32> = BTreeMap::new();
        let mut total: u32 = 0;
        for instruction in self.instructions() {
            let bytes_of = |id: &u32| type_bytes.get(id).copied().unwrap_or(0);
            let bytes = match (instruction.op, instruction.operands()) {
                (Op::TypeBool | Op::TypeInt | Op::TypeFloat, _) => 4,
                (Op::TypeVector, _) => 16,
                (Op::TypeMatrix, [_, _column_type, columns]) => 16 * columns,
                (Op::TypeArray, [_, element, length]) => {
                    bytes_of(element).saturating_mul(constants.get(length).copied().unwrap_or(0))
                }
                (Op::TypeStruct, [_, members @ ..]) => {
                    let bytes = members.iter().map(bytes_of).fold(0, u32::saturating_add);
                    bytes.checked_next_multiple_of(16).unwrap_or(u32::MAX)
                }
                (Op::TypePointer, [_, _storage_class, pointee]) => bytes_of(pointee),
                (Op::Constant, [_result_type, result, value, ..]) => {
                    constants.insert(*result, *value);
                    continue;
                }
                (Op::Variable, [pointer_type, _, storage, ..]) if *storage == StorageClass::Workgroup as u32 => {
                    let bytes = bytes_of(pointer_type);
                    ensure!(bytes > 0, "the size of a shared array must be a plain constant");
                    total = total.saturating_add(bytes);
                    continue;
                }
                _ => continue,
            };
            // The first operand of a type's declaration is its result.
            type_bytes.insert(instruction.operands()[0], bytes);
        }
        Ok(total)
    }

    /// The value of one kind of decoration, by the ID that it decorates.
    fn decorations(&self, wanted: Decoration) -> BTreeMap<u32, u32> {
        let mut values = BTreeMap::new();
        for instruction in self.instructions().filter(|instruction| instruction.op == Op::Decorate) {
            if let &[target, decoration, value] = instruction.operands()
                && decoration == wanted as u32
            {
                values.insert(target, value);
            }
        }
        values
    }

    fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        let mut rest = &self.words[HEADER_WORDS..];
        std::iter::from_fn(move || {
            let first = rest.first()?;
            let op = Op::from_u32(first & 0xffff).unwrap_or(Op::Nop);
            let word_count = (first >> 16) as usize;
            Some(Instruction { op, words: rest.split_off(..word_count)? })
        })
    }
}
