; A run-length decoder whose rows may resume inside a run. The `goto` gives the
; inner loop a second entry. This is clang -O1 output, trimmed, for:
;
;   void unpack(const unsigned char *in, int rows, int pending) {
;     for (int row = 0; row < rows; row++) {
;       int left = pending;
;       if (left) goto run;
;       while ((left = *in++)) {
;       run:
;         emit(left);
;       }
;       end_row();
;     }
;   }

source_filename = "unpack.c"
target triple = "x86_64-pc-linux-gnu"

define dso_local void @unpack(ptr noundef readonly %in, i32 noundef %rows, i32 noundef %pending) #0 {
entry:
  %has.rows = icmp sgt i32 %rows, 0
  %fresh = icmp eq i32 %pending, 0
  br i1 %has.rows, label %for.body, label %for.end

for.body:                                         ; preds = %entry, %while.end
  %row = phi i32 [ 0, %entry ], [ %inc, %while.end ]
  %row.start = phi ptr [ %in, %entry ], [ %next, %while.end ]
  br i1 %fresh, label %while.cond, label %run

while.cond:                                       ; preds = %for.body, %run
  %cursor = phi ptr [ %resume, %run ], [ %row.start, %for.body ]
  %next = getelementptr inbounds i8, ptr %cursor, i64 1
  %byte = load i8, ptr %cursor, align 1
  %conv = zext i8 %byte to i32
  %row.done = icmp eq i8 %byte, 0
  br i1 %row.done, label %while.end, label %run

run:                                              ; preds = %while.cond, %for.body
  %resume = phi ptr [ %row.start, %for.body ], [ %next, %while.cond ]
  %left = phi i32 [ %pending, %for.body ], [ %conv, %while.cond ]
  tail call void @emit(i32 noundef %left)
  br label %while.cond, !llvm.loop !0

while.end:                                        ; preds = %while.cond
  tail call void @end_row()
  %inc = add nuw nsw i32 %row, 1
  %exitcond = icmp eq i32 %inc, %rows
  br i1 %exitcond, label %for.end, label %for.body, !llvm.loop !2

for.end:                                          ; preds = %while.end, %entry
  ret void
}

declare void @emit(i32 noundef)

declare void @end_row()

attributes #0 = { nounwind uwtable "target-cpu"="x86-64" }

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
!2 = distinct !{!2, !1}
