//! Reads from a SPIR-V module's instructions what the reflection library, spirq, does not report.
//!
//! Most instructions define a result, and others refer to it by its ID. The operands of each opcode are listed in the
//! SPIR-V specification.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, CString};

use spirq::spirv::{Decoration, Op, StorageClass};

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

/// Where a descriptor is bound.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct BindingPoint {
    pub set: u32,
    pub index: u32,
}

pub struct SpecializationConstant {
    pub name: CString,
    /// The `constant_id` in the GLSL.
    pub id: u32,
    pub is_bool: bool,
}

impl Module {
    /// The module as a file holds it.
    pub fn to_bytes(&self) -> Vec<u8> {
        to_bytes(&self.words)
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

    /// The bindings that are arguments of a function call, which spirq does not count as a use.
    /// glslang leaves out the functions that `main` cannot reach, so every call counts.
    pub fn bindings_passed_to_functions(&self) -> BTreeSet<BindingPoint> {
        let sets = self.decorations(Decoration::DescriptorSet);
        let indices = self.decorations(Decoration::Binding);
        let mut passed = BTreeSet::new();
        for call in self.instructions().filter(|instruction| instruction.op == Op::FunctionCall) {
            // The result's type, the result and the function come before the arguments.
            for argument in &call.operands()[3..] {
                if let Some(&set) = sets.get(argument)
                    && let Some(&index) = indices.get(argument)
                {
                    passed.insert(BindingPoint { set, index });
                }
            }
        }
        passed
    }

    pub fn specialization_constants(&self) -> Vec<SpecializationConstant> {
        let constant_ids = self.decorations(Decoration::SpecId);
        let mut names = BTreeMap::new();
        let mut constants = Vec::new();
        for instruction in self.instructions() {
            match (instruction.op, instruction.operands()) {
                (Op::Name, [target, text @ ..]) => {
                    let name = CStr::from_bytes_until_nul(&to_bytes(text)).unwrap().to_owned();
                    names.insert(*target, name);
                }
                (Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse, [_result_type, result, ..]) => {
                    constants.push(SpecializationConstant {
                        name: names[result].clone(),
                        id: constant_ids[result],
                        is_bool: instruction.op != Op::SpecConstant,
                    });
                }
                _ => {}
            }
        }
        constants
    }

    /// An upper bound on the shader's `shared` memory, which takes every vector to be padded to 16 bytes.
    pub fn shared_bytes(&self) -> u32 {
        // Both maps go by the ID of a result. A pointer type is given the size of what it points to.
        let mut type_bytes: BTreeMap<u32, u32> = BTreeMap::new();
        let mut constants: BTreeMap<u32, u32> = BTreeMap::new();
        let mut total = 0;
        for instruction in self.instructions() {
            let bytes_of = |id: &u32| type_bytes.get(id).copied().unwrap_or(0);
            let bytes = match (instruction.op, instruction.operands()) {
                (Op::TypeBool | Op::TypeInt | Op::TypeFloat, _) => 4,
                (Op::TypeVector, _) => 16,
                (Op::TypeMatrix, [_, _column_type, columns]) => 16 * columns,
                (Op::TypeArray, [_, element, length]) => {
                    bytes_of(element) * constants.get(length).copied().unwrap_or(0)
                }
                (Op::TypeStruct, [_, members @ ..]) => members.iter().map(bytes_of).sum::<u32>().next_multiple_of(16),
                (Op::TypePointer, [_, _storage_class, pointee]) => bytes_of(pointee),
                (Op::Constant, [_result_type, result, value, ..]) => {
                    constants.insert(*result, *value);
                    continue;
                }
                (Op::Variable, [pointer_type, _, storage, ..]) if *storage == StorageClass::Workgroup as u32 => {
                    let bytes = bytes_of(pointer_type);
                    assert!(bytes > 0, "the size of a shared array must be a plain constant");
                    total += bytes;
                    continue;
                }
                _ => continue,
            };
            // The first operand of a type's declaration is its result.
            type_bytes.insert(instruction.operands()[0], bytes);
        }
        total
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
            let op = Op::from_u32(first & 0xffff).unwrap();
            let word_count = (first >> 16) as usize;
            Some(Instruction { op, words: rest.split_off(..word_count)? })
        })
    }
}

fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
