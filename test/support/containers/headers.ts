import type { Rect } from '../../../src/core/rect';
import type { TestImage } from './image';

type ImageLayout = Pick<TestImage, 'height' | 'width' | 'sampleType'>;

const ENVI_TYPES = { Int16: 2, Float32: 4, Float64: 5, CFloat32: 6, CInt16: 0 };
const ISCE_TYPES = {
  Int16: 'SHORT',
  Float32: 'FLOAT',
  Float64: 'DOUBLE',
  CFloat32: 'CFLOAT',
  CInt16: 'CSHORT',
};

function formatFields(fields: object, separator: string): string {
  return Object.entries(fields)
    .map(([key, value]) => `${key}${separator}${value}\n`)
    .join('');
}

export function formatXmlElements(fields: object): string {
  return Object.entries(fields)
    .map(([tag, value]) => `<${tag}>${value}</${tag}>\n`)
    .join('');
}

export function formatEnviHeader(
  { height, width, sampleType }: ImageLayout,
  overrides = {},
): string {
  return `ENVI\n${formatFields({ samples: width, lines: height, 'data type': ENVI_TYPES[sampleType], 'byte order': 0, ...overrides }, ' = ')}`;
}

export function formatIsceXml({ height, width, sampleType }: ImageLayout, overrides = {}): string {
  const fields = {
    width,
    length: height,
    data_type: ISCE_TYPES[sampleType],
    file_name: '/home/old/other.slc',
    ...overrides,
  };
  const properties = Object.entries(fields).map(
    ([name, value]) => `<property name="${name}">${formatXmlElements({ value })}</property>\n`,
  );
  const nested =
    '<component name="coordinate1"><property name="width"><value>1</value></property></component>';
  return `<imageFile>\n${properties.join('')}${nested}\n</imageFile>\n`;
}

function formatVrt(
  { height, width, sampleType }: ImageLayout,
  attributes: string,
  band: string,
): string {
  return `<VRTDataset rasterXSize="${width}" rasterYSize="${height}">
<VRTRasterBand dataType="${sampleType}" band="1"${attributes}>\n${band}</VRTRasterBand>\n</VRTDataset>\n`;
}

export function formatRawVrt(image: ImageLayout, source: string, overrides = {}): string {
  return formatVrt(
    image,
    ' subClass="VRTRawRasterBand"',
    `<SourceFilename relativeToVRT="1">${source}</SourceFilename>\n${formatXmlElements(overrides)}`,
  );
}

export interface VrtSource {
  readonly path: string;
  readonly from?: Rect;
  readonly to?: Rect;
  readonly noData?: number;
}

export function formatMosaicVrt(
  image: ImageLayout,
  sources: readonly VrtSource[],
  overrides = {},
): string {
  const formatRect = (tag: string, rect?: Rect) =>
    rect
      ? `<${tag} xOff="${rect.column}" yOff="${rect.row}" xSize="${rect.width}" ySize="${rect.height}"/>\n`
      : '';
  const written = sources.map(({ path, from, to, noData }) => {
    const body = `<SourceFilename relativeToVRT="1">${path}</SourceFilename>\n${formatRect('SrcRect', from)}${formatRect('DstRect', to)}`;
    return formatXmlElements(
      noData === undefined
        ? { SimpleSource: body }
        : { ComplexSource: body + formatXmlElements({ NODATA: noData }) },
    );
  });
  return formatVrt(image, '', formatXmlElements(overrides) + written.join(''));
}

export function formatGammaHeader(
  { height, width, sampleType }: ImageLayout,
  overrides = {},
): string {
  const image_format = sampleType === 'CInt16' ? 'SCOMPLEX' : 'FCOMPLEX';
  return `Gamma Image Parameter File\n\n${formatFields({ date: '2021 3 4', range_samples: width, azimuth_lines: height, image_format, ...overrides }, ':   ')}`;
}

export function formatRoiPacHeader({ height, width }: ImageLayout, overrides = {}): string {
  return formatFields({ WIDTH: width, FILE_LENGTH: height, ...overrides }, '    ');
}

export function formatGmtsarHeader(
  { height, width, sampleType }: ImageLayout,
  overrides = {},
): string {
  return formatFields(
    {
      num_rng_bins: width,
      num_lines: height,
      dtype: sampleType === 'CInt16' ? 'a' : 'c',
      ...overrides,
    },
    '\t= ',
  );
}

export function formatUavsarHeader({ height, width }: ImageLayout, overrides = {}): string {
  const fields = {
    'slc_1_1x1_mag.set_rows (pixels)': `${height} ; lines`,
    'slc_1_1x1_mag.set_cols (pixels)': width,
    'val_endi (&)': 'LITTLE ENDIAN',
  };
  return `; UAVSAR stack annotation\n${formatFields({ ...fields, ...overrides }, '  = ')}`;
}

export function formatDimapHeader(
  stem: string,
  bands: readonly string[],
  metadata: Record<string, string | number> = {},
): string {
  const files = bands.map(
    (band) => `<Data_File><DATA_FILE_PATH href="${stem}.data/${band}.hdr"/></Data_File>\n`,
  );
  const attributes = Object.entries(metadata).map(
    ([name, value]) => `<MDATTR name="${name}">${value}</MDATTR>\n`,
  );
  const sources = `<MDElem name="metadata"><MDElem name="Abstracted_Metadata">${attributes.join('')}</MDElem></MDElem>`;
  return formatXmlElements({
    Dimap_Document: formatXmlElements({ Data_Access: files.join(''), Dataset_Sources: sources }),
  });
}

/** An IW1 VV swath of equal bursts, each with its identifier or without. */
export function formatSentinelAnnotation(
  { height, width }: ImageLayout,
  day: string,
  bursts: readonly { id?: number; seconds: number }[],
): string {
  const burstList = bursts.map(({ id, seconds }) =>
    formatXmlElements({
      burst: formatXmlElements({ azimuthAnxTime: seconds, ...(id && { burstId: id }) }),
    }),
  );
  const product = formatXmlElements({
    adsHeader: formatXmlElements({
      missionId: 'S1A',
      productType: 'SLC',
      polarisation: 'VV',
      swath: 'IW1',
      startTime: `${day}T05:00:00.0`,
    }),
    imageAnnotation: formatXmlElements({
      imageInformation: formatXmlElements({ numberOfSamples: width, numberOfLines: height }),
    }),
    swathTiming: formatXmlElements({
      linesPerBurst: height / bursts.length,
      burstList: burstList.join(''),
    }),
  });
  return formatXmlElements({ product });
}
