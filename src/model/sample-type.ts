export const COMPONENT_BYTES = {
  uint8: 1,
  int8: 1,
  uint16: 2,
  int16: 2,
  float16: 2,
  uint32: 4,
  int32: 4,
  float32: 4,
  float64: 8,
} as const;
export type Component = keyof typeof COMPONENT_BYTES;

/** Sample types by their GDAL names. Complex samples hold the real part first. */
export const SAMPLE_TYPES = {
  CFloat32: { component: 'float32', isComplex: true },
  CInt16: { component: 'int16', isComplex: true },
  CFloat16: { component: 'float16', isComplex: true },
  CInt32: { component: 'int32', isComplex: true },
  CFloat64: { component: 'float64', isComplex: true },
  Float32: { component: 'float32', isComplex: false },
  Float64: { component: 'float64', isComplex: false },
  Float16: { component: 'float16', isComplex: false },
  Byte: { component: 'uint8', isComplex: false },
  Int8: { component: 'int8', isComplex: false },
  UInt16: { component: 'uint16', isComplex: false },
  Int16: { component: 'int16', isComplex: false },
  UInt32: { component: 'uint32', isComplex: false },
  Int32: { component: 'int32', isComplex: false },
} as const satisfies Record<string, { component: Component; isComplex: boolean }>;
export type SampleType = keyof typeof SAMPLE_TYPES;

/** The complex type whose real and imaginary parts have the given type. */
export const COMPLEX_TYPES: Readonly<Partial<Record<SampleType, SampleType>>> = {
  Int16: 'CInt16',
  Int32: 'CInt32',
  Float16: 'CFloat16',
  Float32: 'CFloat32',
  Float64: 'CFloat64',
};

export type ByteOrder = 'little' | 'big';

export function getBytesPerSample(type: SampleType): number {
  const { component, isComplex } = SAMPLE_TYPES[type];
  return COMPONENT_BYTES[component] * (isComplex ? 2 : 1);
}
