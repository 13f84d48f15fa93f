// FFmpeg's demuxers and decoders, from libav.js.
import LibAV from '@libav.js/variant-obsolete';
import { type Block, UnsupportedEncoding } from './sound_blocks.js';

type Library = LibAV.LibAV & LibAV.LibAVSync;

// The package does not export these files, and would look for them beside the bundle.
const GLUE = new URL(
  '../../node_modules/@libav.js/variant-obsolete/dist/libav-6.10.9.0-obsolete.wasm.mjs',
  import.meta.url,
);
const WASM = new URL(
  '../../node_modules/@libav.js/variant-obsolete/dist/libav-6.10.9.0-obsolete.wasm.wasm',
  import.meta.url,
);
const PIECE_BYTES = 2 ** 18;

/** Times are in seconds, and NaN if they are unknown. */
export interface Packet {
  isSound: boolean;
  position: number;
  start: number;
  end: number;
}

export class Libav {
  private readonly unread = new Map<string, Blob>();

  private constructor(private readonly av: Library) {
    av.av_log_set_level_sync(av.AV_LOG_QUIET);
    av.onread = async (name) => {
      const rest = this.unread.get(name) as Blob;
      this.unread.set(name, rest.slice(PIECE_BYTES));
      const piece = new Uint8Array(await rest.slice(0, PIECE_BYTES).arrayBuffer());
      av.ff_reader_dev_send(name, piece.length > 0 ? piece : null);
    };
  }

  static async load(): Promise<Libav> {
    const options = { noworker: true, toImport: GLUE.href, wasmurl: WASM.href } as const;
    const av = await LibAV.LibAV(options).catch(() => {
      throw new Error('its decoder did not load. Reload the page.');
    });
    return new Libav(av);
  }

  /** Opens a file as a pipe. Without its size, FFmpeg gives the length that it records, or none. */
  async open(file: Blob): Promise<Reader | undefined> {
    const name = `${this.unread.size}`;
    this.unread.set(name, file);
    await this.av.mkreaderdev(name);
    const opened = await this.av.ff_init_demuxer_file(name).catch(() => undefined);
    return opened && new Reader(this.av, ...opened);
  }
}

/** Reads the packets of one file, and decodes those of its first sound. */
export class Reader {
  readonly sound: LibAV.Stream | undefined;
  private readonly packet: number;
  private readonly frame: number;
  private decoder = 0;
  private keepsPadding = false;

  constructor(
    private readonly av: Library,
    private readonly demuxer: number,
    private readonly streams: LibAV.Stream[],
  ) {
    this.sound = streams.find((stream) => stream.codec_type === av.AVMEDIA_TYPE_AUDIO);
    this.packet = av.av_packet_alloc_sync();
    this.frame = av.av_frame_alloc_sync();
  }

  get encoding(): string {
    return this.av.avcodec_get_name_sync(this.sound?.codec_id ?? 0).toUpperCase();
  }

  /** The length that the file records for its sound, or NaN. */
  get soundSeconds(): number {
    return this.sound && this.sound.duration > 0 ? this.sound.duration : Number.NaN;
  }

  /** The length that the file records for its longest stream, or NaN. */
  get seconds(): number {
    const { av, demuxer } = this;
    const low = av.AVFormatContext_duration_sync(demuxer);
    return this.numberOf(low, av.AVFormatContext_durationhi_sync(demuxer)) / av.AV_TIME_BASE;
  }

  get hasTags(): boolean {
    return this.av.AVFormatContext_metadata_sync(this.demuxer) !== 0;
  }

  startDecoder(keepsPadding: boolean): void {
    const { av } = this;
    this.keepsPadding = keepsPadding;
    const { codec_id, codecpar } = this.sound as LibAV.Stream;
    const codec = av.avcodec_find_decoder_sync(codec_id);
    if (!codec) throw new UnsupportedEncoding(this.encoding);
    this.decoder = av.avcodec_alloc_context3_sync(codec);
    av.avcodec_parameters_to_context_sync(this.decoder, codecpar);
    // Opus would otherwise be rounded to 16 bits, and FLAC's checksums ignored.
    av.av_opt_set_sync(this.decoder, 'request_sample_fmt', 'flt', 0);
    if (this.encoding === 'FLAC')
      av.av_opt_set_sync(this.decoder, 'err_detect', 'crccheck+explode', 0);
    // This decoder drops its own delay, which WebM would have it drop again.
    if (this.encoding === 'VORBIS') av.av_opt_set_sync(this.decoder, 'delay', '0', 0);
    av.avcodec_open2_sync(this.decoder, codec, 0);
  }

  /** Gives nothing at the end of the file, and 'unreadable' if FFmpeg stops before it. */
  async nextPacket(): Promise<Packet | 'unreadable' | undefined> {
    const { av, packet } = this;
    av.av_packet_unref_sync(packet);
    const status = await av.av_read_frame(this.demuxer, packet);
    if (status < 0) return status === av.AVERROR_EOF ? undefined : 'unreadable';
    const stream = this.streams[av.AVPacket_stream_index_sync(packet)];
    const tick = stream ? stream.time_base_num / stream.time_base_den : Number.NaN;
    const start = this.numberOf(av.AVPacket_pts_sync(packet), av.AVPacket_ptshi_sync(packet));
    return {
      isSound: stream === this.sound,
      position: this.numberOf(av.AVPacket_pos_sync(packet), av.AVPacket_poshi_sync(packet)),
      start: start * tick,
      end: (start + av.AVPacket_duration_sync(packet)) * tick,
    };
  }

  /** The samples of the last packet, without padding, and whether any of it was rejected. */
  decode(): { blocks: Block[]; isRejected: boolean } {
    const { av, decoder, frame, packet } = this;
    if (this.keepsPadding) av.AVPacket_side_data_elems_s_sync(packet, 0);
    const blocks: Block[] = [];
    let status = av.avcodec_send_packet_sync(decoder, packet);
    while (status >= 0) {
      status = av.avcodec_receive_frame_sync(decoder, frame);
      if (status >= 0) blocks.push(blockOf(av.ff_copyout_frame_sync(frame)));
    }
    return { blocks, isRejected: status !== -av.EAGAIN };
  }

  close(): void {
    this.av.ff_free_decoder(this.decoder, this.packet, this.frame);
    this.av.avformat_close_input_js(this.demuxer);
  }

  private numberOf(low: number, high: number): number {
    const value = this.av.i64tof64(low, high);
    return value === this.av.AV_NOPTS_VALUE ? Number.NaN : value;
  }
}

type Samples = Float32Array | Int16Array | Int32Array;

function blockOf({ data, channels = 1, nb_samples = 0, sample_rate = 0 }: LibAV.Frame): Block {
  const isPlanar = Array.isArray(data);
  const planes = Array.from({ length: channels }, (_, c) => {
    const samples: Samples = isPlanar ? data[c] : data.subarray(c);
    if (isPlanar && samples instanceof Float32Array) return samples;
    const scale = samples instanceof Float32Array ? 1 : 2 ** (1 - 8 * samples.BYTES_PER_ELEMENT);
    const stride = isPlanar ? 1 : channels;
    const plane = new Float32Array(nb_samples);
    for (let i = 0; i < nb_samples; i++) plane[i] = scale * samples[i * stride];
    return plane;
  });
  return { planes, sampleRate: sample_rate };
}
