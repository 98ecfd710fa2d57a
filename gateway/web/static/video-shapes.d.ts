// The fields that the video page reads from gateway/operations/video_shapes.py.

export interface Timed {
  clock: string;
  url: string;
  text: string;
  quote?: string;
}

export interface Remark {
  id: string;
  thread: string;
  author: string;
  text: string;
  likes: number;
  replies: number;
  posted_at: string;
  pinned: boolean;
}

export interface Frame {
  clock: string;
  url: string;
  sheet_url: string;
  left: number;
  top: number;
  width: number;
  height: number;
}

export interface Track {
  language: string;
  label: string;
}

export interface Worth {
  video: { url: string; title: string; author: string; cover_url: string };
  part: number;
  parts: { number: number; title: string; duration_seconds: number; url: string }[];
  verdict: string;
  verdict_label: string;
  reasons: string[];
  summary: string;
  moments: Timed[];
  chapters: Timed[];
  comments: Remark[];
  method: string;
  rests_on: string[];
  not_seen: string[];
}

export interface Page {
  rows: HTMLElement[];
  covers: string;
  coverage: string;
  // Empty at the end.
  next: string;
}
