<?xml version="1.0" encoding="UTF-8"?>
<corpus lang="en" source="test">
<text id="d000">
<sentence id="d000.s000">
<wf lemma="the" pos="DET">The</wf>
<instance id="d000.s000.t000" lemma="bank" pos="NOUN">bank</instance>
<wf lemma="want" pos="VERB">wants</wf>
<wf lemma="its" pos="PRON">its</wf>
<wf lemma="money" pos="NOUN">money</wf>
</sentence>
<sentence id="d000.s001">
<wf lemma="he" pos="PRON">He</wf>
<wf lemma="sit" pos="VERB">sat</wf>
<wf lemma="on" pos="ADP">on</wf>
<wf lemma="the" pos="DET">the</wf>
<wf lemma="river" pos="NOUN">river</wf>
<instance id="d000.s001.t000" lemma="bank" pos="NOUN">bank</instance>
</sentence>
<sentence id="d000.s002">
<wf lemma="worker" pos="NOUN">Workers</wf>
<wf lemma="leave" pos="VERB">left</wf>
<wf lemma="the" pos="DET">the</wf>
<wf lemma="steel" pos="NOUN">steel</wf>
<instance id="d000.s002.t000" lemma="plant" pos="NOUN">plant</instance>
</sentence>
<sentence id="d000.s003">
<wf lemma="my" pos="PRON">My</wf>
<instance id="d000.s003.t000" lemma="plant" pos="NOUN">plant</instance>
<wf lemma="lose" pos="VERB">lost</wf>
<wf lemma="its" pos="PRON">its</wf>
<wf lemma="leaf" pos="NOUN">leaves</wf>
</sentence>
</text>
</corpus>
